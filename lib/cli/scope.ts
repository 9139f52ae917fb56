// The options that say which requests count.

import type { Scope } from '../replay/tally.ts';
import { project, valued } from './options.ts';
import * as values from './values.ts';

export const SCOPE_OPTIONS = {
  since: valued('Only requests from a date or a period back: 2026-12-01, 7d', values.moment('start')),
  until: valued('Only requests up to the end of a date, or a period back', values.moment('end')),
  project,
};

export function scopeWords({ since, until, project }: Scope): string[] {
  const time = (ms: number): string => `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return [
    since && `from ${time(since)}`,
    until && `up to ${time(until)}`,
    project && `for projects matching ${project}`,
  ].filter((part) => typeof part === 'string');
}
