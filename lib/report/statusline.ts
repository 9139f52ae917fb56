// One line for the client's status line.

import { duration, short, usd } from './format.ts';

export interface Statusline {
  contextTokens: number;
  /** Until the cache expires: 0 if it has, and missing if that is unknown. */
  warmMs: number | undefined;
  /** Missing if a fold would free little. The dollars are missing for a model with no price. */
  fold?: { freedTokens: number; paidOnceUsd?: number; earnedPerTurnUsd?: number };
}

function foldPart({ fold }: Statusline): string {
  if (!fold) return 'nothing to fold yet';
  const frees = `a fold would free about ${short(fold.freedTokens)}`;
  const { paidOnceUsd, earnedPerTurnUsd = 0 } = fold;
  if (paidOnceUsd === undefined) return frees;
  return paidOnceUsd < 0
    ? `${frees} and save ${usd(-paidOnceUsd)} at once`
    : `${frees} and save ${usd(earnedPerTurnUsd)} a request, for ${usd(paidOnceUsd)} once`;
}

export function renderStatusline(line: Statusline | undefined): string {
  if (!line) return 'context not measured yet';
  const { contextTokens, warmMs } = line;
  const cache =
    warmMs === undefined ? [] : warmMs === 0 ? 'cache cold' : `cache expires in ${duration(warmMs)}`;
  return [`${short(contextTokens)} tokens`, cache, foldPart(line)].flat().join(' · ');
}
