// What the page's script is told to draw.

export interface Point {
  x: number;
  y: number;
  label?: string;
}

export interface Series {
  name: string;
  points: Point[];
  /** A line through the points, not dots. */
  line?: boolean;
}

interface Titled {
  title: string;
  caption: string;
  xTitle: string;
}

export type ChartSpec =
  | (Titled & { kind: 'bars'; bars: { name: string; value: number }[] })
  | (Titled & { kind: 'plot'; yTitle: string; series: Series[]; logarithmic?: boolean; labelled?: boolean });
