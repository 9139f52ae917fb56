// Charts as HTML and SVG. Positions are percentages, so a chart takes any width while its text keeps its size.

import type { Bar, Curve, Scatter } from '../document.ts';
import { whole } from '../format.ts';
import { escape, extent, tag } from './markup.ts';

export function barChart(bars: readonly Bar[]): string {
  const longest = Math.max(...bars.map(({ value }) => value));
  const rows = bars.map(
    ({ name, figures, value, note }) =>
      `<li>${tag('span', name)} ` +
      `<span class="figures">${figures.map((figure) => tag('span', figure)).join(' ')}</span>` +
      `<span class="track"><i style="width:${extent(longest > 0 ? value / longest : 0)}"></i></span>${note ? tag('small', note) : ''}</li>`,
  );
  return `<ul class="bars">${rows.join('\n')}</ul>`;
}

const gridLine = (height: number, label: string): string => {
  const y = extent(1 - height);
  return `<line class="grid" x2="100%" y1="${y}" y2="${y}"/>${tag('text', label, ` x="-6" y="${y}" dy="4" text-anchor="end"`)}`;
};

const xLabel = (position: number, label: string): string => {
  const anchor = position === 0 ? 'start' : position === 1 ? 'end' : 'middle';
  return tag('text', label, ` x="${extent(position)}" y="100%" dy="18" text-anchor="${anchor}"`);
};

const dot = (series: number, x: number, y: number, label: string): string =>
  `<circle class="mark series-${series}" cx="${extent(x)}" cy="${extent(1 - y)}" r="4">${tag('title', label)}</circle>`;

const figure = (kind: string, description: string, drawing: string[], legend: string[]): string =>
  `<figure class="${kind}"><svg role="img" aria-label="${escape(description)}">${drawing.join('')}</svg>` +
  `<figcaption>${legend.join(' ')}</figcaption></figure>`;

const key = (series: number, name: string): string => tag('span', name, ` class="key series-${series}"`);

export function curveChart({ readings, format, marks }: Curve): string {
  const { request: count, value: last } = readings.at(-1)!;
  const peak = readings.reduce((most, { value }) => Math.max(most, value), 0);
  const heightOf = (value: number): number => (peak > 0 ? value / peak : 0);
  const outline = readings.map(({ request, value }) => `V${(1 - heightOf(value)).toFixed(3)}H${request}`);
  const atPeak = peak > last ? ` ${format(peak)} at most,` : '';
  const summary = `${format(readings[0]!.value)} at the first request,${atPeak} ${format(last)} at the last.`;
  const shown = [...marks.entries()].filter(([, { at }]) => at.length > 0);
  return figure(
    'curve',
    summary,
    [
      ...[0, 0.5, 1].map((height) => gridLine(height, height === 0 ? '0' : format(height * peak))),
      `<svg viewBox="0 0 ${count} 1" preserveAspectRatio="none"><path class="area" d="M0 1${outline.join('')}V1Z"/></svg>`,
      xLabel(0, 'Request 1'),
      xLabel(1, whole(count)),
      ...shown.flatMap(([series, { name, at }]) =>
        at.map(({ request, value }) => {
          const label = `Request ${whole(request)}, ${format(value)}: ${name}`;
          return dot(series, (request - 0.5) / count, heightOf(value), label);
        }),
      ),
    ],
    [tag('span', summary), ...shown.map(([series, { name }]) => key(series, name))],
  );
}

export function scatterChart({ xTitle, yTitle, series }: Scatter): string {
  const all = series.flatMap(({ points }) => points);
  const decades = Math.ceil(Math.log10(all.reduce((most, { x, y }) => Math.max(most, x, y), 100)));
  const place = (value: number): number => Math.log10(Math.max(1, value)) / decades;
  const ticks = Array.from({ length: decades + 1 }, (_, power) => 10 ** power);
  const axes = `Across: ${xTitle}. Up: ${yTitle}.`;
  return figure(
    'scatter',
    axes,
    [
      ...ticks.flatMap((tick) => [gridLine(place(tick), whole(tick)), xLabel(place(tick), whole(tick))]),
      '<line class="even" y1="100%" x2="100%"/>',
      ...series.flatMap(({ points }, index) =>
        points.map(({ x, y, label }) => dot(index, place(x), place(y), label)),
      ),
    ],
    [tag('span', axes), ...series.map(({ name, points }, index) => key(index, `${name} (${points.length})`))],
  );
}
