// One self-contained page. Its policy lets nothing load, and no script run but the one that we wrote into it.

import { hash } from 'node:crypto';
import { plain } from '../format.ts';
import type { ChartSpec } from './chart-spec.ts';

export interface Page {
  title: string;
  /** Markup, with all foreign text escaped. */
  body: string;
  charts: ChartSpec[];
}

export const escape = (text: string): string =>
  plain(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

export const tag = (name: string, text: string, attributes = ''): string =>
  `<${name}${attributes}>${escape(text)}</${name}>`;

export const htmlTable = (head: string[], rows: string[][]): string =>
  `<div class="scroll"><table><tr>${head.map((text) => tag('th', text)).join('')}</tr>\n` +
  `${rows.map((row) => `<tr>${row.map((text) => tag('td', text)).join('')}</tr>`).join('\n')}</table></div>`;

export const figures = (charts: readonly ChartSpec[]): string =>
  `<div class="charts">${charts
    .map(
      ({ title, caption }) =>
        `<figure>${tag('h2', title)}<div><canvas role="img" aria-label="${escape(title)}"></canvas></div>${tag('figcaption', caption)}</figure>`,
    )
    .join('\n')}</div>`;

const STYLE = `
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 1180px; margin: 0 auto; padding: min(24px, 4vw); overflow-wrap: anywhere }
h1 { font-size: min(24px, 5.5vw); margin: 0 } h2 { font-size: 16px; margin: 24px 0 8px } p { margin: 6px 0 }
.note, figcaption { color: #616e7c; font-size: 13px }
.verdict { background: #f0f7f4; border-left: 4px solid #1b7f5c; padding: 8px 16px; margin-top: 16px }
pre { margin: 6px 0; font-weight: 600; white-space: pre-wrap }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); gap: 0 28px }
figure { margin: 0; min-width: 0 } figure div { position: relative; height: 300px }
.scroll { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 9px; white-space: nowrap; text-align: right; border-bottom: 1px solid #e4e7eb } th { color: #616e7c; font-size: 13px }
th:first-child, td:first-child { text-align: left }`;

/** `script` draws the charts: see draw.ts. */
export function renderPage({ title, body, charts }: Page, script: string): string {
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', script, 'base64')}'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${tag('title', title)}
<style>${STYLE}</style>
${tag('h1', title)}
${body}
<script type="application/json" id="charts">${JSON.stringify(charts).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}
