// A report as one self-contained page. Its policy lets nothing load, and no script run but the one that is here.

import { hash } from 'node:crypto';
import type { Block, Cell, Head, Report, Section } from '../document.ts';
import { barChart, curveChart, scatterChart } from './charts.ts';
import { escape, extent, tag } from './markup.ts';
import { STYLE } from './style.ts';

/** The page reads the same without this, so its buttons are hidden until it runs. */
const SCRIPT = `
for (const button of document.querySelectorAll('button')) {
  const code = button.previousElementSibling;
  button.hidden = false;
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = 'Copied';
    setTimeout(() => (button.textContent = 'Copy'), 2000);
  };
}`;

function tableCell({ text, sign = 0, bar, note }: Cell, { head, kind }: Head, column: number): string {
  const tone = /[1-9]/.test(text) && sign !== 0 && (sign > 0 ? 'gain' : 'loss');
  const classes = [kind, tone].filter(Boolean).join(' ');
  // On a phone each figure carries its own heading.
  const label = column > 0 && head !== '' ? ` data-head="${escape(head)}"` : '';
  const meter = bar === undefined ? '' : `<span class="meter"><i style="width:${extent(bar)}"></i></span>`;
  return `<td${classes && ` class="${classes}"`}${label}>${escape(text)}${meter}${note ? tag('small', note) : ''}</td>`;
}

function htmlTable(heads: Head[], rows: Cell[][]): string {
  const top = heads.map(({ head, kind }) => tag('th', head, kind ? ' class="text"' : '')).join('');
  const body = rows.map(
    (row) => `<tr>${row.map((cell, column) => tableCell(cell, heads[column]!, column)).join('')}</tr>`,
  );
  const hasHeads = heads.some(({ head }) => head !== '');
  return `<table>${hasHeads ? `<thead><tr>${top}</tr></thead>` : ''}<tbody>${body.join('\n')}</tbody></table>`;
}

function htmlOf(block: Block): string {
  switch (block.kind) {
    case 'text':
      return tag('p', block.text);
    case 'note':
    case 'warning':
      return tag('p', block.text, ` class="${block.kind}"`);
    case 'command':
      return `<div class="command"><code>${block.text.split('\n').map(escape).join('\n')}</code><button hidden>Copy</button></div>`;
    case 'table':
      return htmlTable(block.heads, block.rows);
    case 'bars':
      return barChart(block.bars);
    case 'terms':
      return `<dl>${block.terms.map(([term, meaning]) => tag('dt', term) + tag('dd', meaning)).join('\n')}</dl>`;
    case 'steps': {
      const steps = block.steps.map(
        ({ title, figure, blocks }, index) =>
          `<li><header>${tag('b', `${index + 1}. ${title}`)} ${tag('b', figure, ' class="gain"')}</header>${htmlOfAll(blocks)}</li>`,
      );
      return `<ol class="steps">${steps.join('\n')}</ol>`;
    }
    case 'details': {
      const { title, figure, note, sections } = block;
      const summary = `${tag('span', title)} ${tag('b', figure)}${note ? tag('small', note) : ''}`;
      return `<details><summary>${summary}</summary>${htmlOfSections(sections, 'h3')}</details>`;
    }
    case 'curve':
      return curveChart(block);
    case 'scatter':
      return scatterChart(block);
  }
}

const htmlOfAll = (blocks: Block[]): string => blocks.map(htmlOf).join('\n');

const htmlOfSections = (sections: Section[], level: string): string =>
  sections
    .map(({ heading, blocks }) => `<section>${heading && tag(level, heading)}${htmlOfAll(blocks)}</section>`)
    .join('\n');

export function renderPage({ title, intro, sections }: Report): string {
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', SCRIPT, 'base64')}'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${tag('title', title)}
<style>${STYLE}</style>
${tag('h1', title)}
${htmlOfAll(intro)}
${htmlOfSections(sections, 'h2')}
<script>${SCRIPT}</script>
</html>
`;
}
