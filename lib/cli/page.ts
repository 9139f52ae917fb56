import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { badUsage } from '../base/errors.ts';
import type { Report } from '../report/document.ts';
import { renderPage } from '../report/html/page.ts';
import { warn } from './output.ts';

/** Checked before the work starts. `--html session.jsonl`, with the page's name forgotten, must not cost a session. */
export function checkPagePath(path: string | undefined): void {
  if (path === undefined) return;
  if (!existsSync(dirname(path))) throw badUsage(`--html: no such folder: ${dirname(path)}`);
  const replacesOther = existsSync(path) && !/\.html?$/i.test(realpathSync(path));
  if (replacesOther || path.endsWith('.jsonl'))
    throw badUsage(`--html names the page to write, and ${path} is not an .html file`);
}

export function writePage(path: string, report: Report): void {
  writeFileSync(path, renderPage(report), { mode: 0o600 });
  warn(`wrote ${path}`);
}
