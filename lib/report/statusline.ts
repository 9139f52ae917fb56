// One line for the client's status line.

import { duration, short, usd } from './format.ts';

export interface Statusline {
  contextTokens: number;
  /** Until the cache expires: 0 if it has, and missing if that is unknown. */
  warmMs: number | undefined;
  /** Missing if a fold would free little. It saves on the next request if the cache is cold, and else on each. */
  fold?: { freedTokens: number; savedUsd: number | undefined };
}

function foldPart({ fold, warmMs }: Statusline): string {
  if (!fold) return 'nothing to fold yet';
  const frees = `a fold would free about ${short(fold.freedTokens)}`;
  if (fold.savedUsd === undefined) return frees;
  return `${frees} and save ${usd(fold.savedUsd)} ${warmMs === 0 ? 'at once' : 'a request'}`;
}

export function renderStatusline(line: Statusline | undefined): string {
  if (!line) return 'context not measured yet';
  const { contextTokens, warmMs } = line;
  const cache =
    warmMs === undefined ? [] : warmMs === 0 ? 'cache cold' : `cache expires in ${duration(warmMs)}`;
  return [`${short(contextTokens)} tokens`, cache, foldPart(line)].flat().join(' · ');
}
