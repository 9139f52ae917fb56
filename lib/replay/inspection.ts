// One session: what fills its context, what it cost, and where the cache missed.

import { sumOf } from '../base/lists.ts';
import { measure, type Measured } from '../context/measure.ts';
import { withInput } from '../context/prefixes.ts';
import type { Models } from '../cost/models.ts';
import { contextTokens, usdOf } from '../cost/usage.ts';
import { clearedBlocks, NEVER, type Block, type Request } from '../engine/conversation.ts';
import { blockTokens } from '../engine/tokens.ts';
import type { Transcript } from '../transcript/read.ts';
import { baselineOf } from './baseline.ts';
import { spendOf, type MissCause } from './spend.ts';

export interface Inspection {
  requests: number;
  billUsd: number;
  /** The size of the last request, which `parts` add up to. It is estimated if none followed the last cut or compaction. */
  contextTokens: number;
  recorded: boolean;
  parts: { name: string; tokens: number }[];
  turns: { contextTokens: number; usd: number }[];
  misses: { turn: number; at: string | null; tokens: number; usd: number; cause: MissCause }[];
  unpriced: string[];
}

const PART_NAMES: Record<Block['kind'], string> = {
  prompt: 'text',
  text: 'text',
  summary: 'text',
  attachment: 'text',
  image: 'images',
  thinking: 'thinking',
  call: 'tool inputs',
  output: 'results',
};

export const billOf = ({ usage, extras }: Request, models: Models): number =>
  sumOf([usage, ...extras], (pass) => {
    const { price } = models.get(pass.model);
    return price ? usdOf(price, pass) : 0;
  });

/** Only the total is recorded, so the estimated parts are scaled to fill it. */
function partsOf(measured: Measured): Pick<Inspection, 'contextTokens' | 'recorded' | 'parts'> {
  const { turns } = measured.conversation;
  const billed = turns.findLastIndex(({ request }) => request);
  const last = billed < 0 ? turns.length - 1 : billed;
  const clearedAt = clearedBlocks(measured.conversation);
  const estimates = new Map<string, number>();
  for (const [index, { input, reply, results }] of turns.slice(0, last + 1).entries()) {
    const tools = new Map<Block, string>(
      results.map(({ output, call }) => [output, `results: ${call.tool}`]),
    );
    for (const block of index < last ? [...input, ...reply] : input) {
      if ((clearedAt.get(block) ?? NEVER) <= last) continue;
      const name = tools.get(block) ?? PART_NAMES[block.kind];
      estimates.set(
        name,
        (estimates.get(name) ?? 0) + blockTokens(block, measured.terms[index]!.recordedModel),
      );
    }
  }
  const total = Math.round(measured.sizes.tokens[withInput(last)]!);
  const scale =
    Math.max(0, total - measured.sizes.prefixTokens) / (sumOf(estimates.values(), (tokens) => tokens) || 1);
  const parts = [...estimates]
    .map(([name, tokens]) => ({ name, tokens: Math.floor(tokens * scale) }))
    .filter(({ tokens }) => tokens > 0)
    .sort((a, b) => b.tokens - a.tokens);
  const prefix = { name: 'starting prefix', tokens: total - sumOf(parts, ({ tokens }) => tokens) };
  const recorded = billed >= 0 && turns[billed]!.request!.prunedTokens === undefined;
  return { contextTokens: total, recorded, parts: [prefix, ...parts] };
}

export function inspectionOf({ conversations, current, requests }: Transcript, models: Models): Inspection {
  const thread = conversations.filter(({ subagent }) => subagent === !current);
  const windows = thread.map((conversation) => measure(conversation, { models }));
  const turns: Inspection['turns'] = [];
  const misses: Inspection['misses'] = [];
  for (const measured of windows) {
    for (const [turn, spend] of spendOf(measured, baselineOf(measured, { models })).entries()) {
      const { request, sentAt } = measured.conversation.turns[turn]!;
      if (!request || !spend) continue;
      turns.push({ contextTokens: contextTokens(request.usage), usd: billOf(request, models) });
      if (!spend.cause) continue;
      const at = Number.isNaN(sentAt) ? null : new Date(sentAt).toISOString();
      misses.push({
        turn: turns.length,
        at,
        tokens: spend.missedTokens,
        usd: spend.missUsd,
        cause: spend.cause,
      });
    }
  }
  const used = new Set(requests.flatMap(({ usage, extras }) => [usage, ...extras].map(({ model }) => model)));
  const last = windows.at(-1);
  return {
    requests: requests.length,
    billUsd: sumOf(requests, (request) => billOf(request, models)),
    ...(last ? partsOf(last) : { contextTokens: 0, recorded: false, parts: [] }),
    turns,
    misses,
    unpriced: [...used].filter((model) => !models.get(model).price),
  };
}
