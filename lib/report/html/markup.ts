import { plain } from '../format.ts';

export const escape = (text: string): string =>
  plain(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** An element around text. */
export const tag = (name: string, text: string, attributes = ''): string =>
  `<${name}${attributes}>${escape(text)}</${name}>`;

/** A share of an element's width or height, for CSS or SVG. */
export const extent = (share: number): string => `${(100 * Math.min(1, Math.max(0, share))).toFixed(2)}%`;
