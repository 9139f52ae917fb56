// One session: what fills its context, what it cost, and where the cache missed. Its money comes from the same
// rows and the same tally as replay's, so the two cannot disagree.

import { sumOf } from '../base/lists.ts';
import { measure } from '../context/measure.ts';
import { withInput } from '../context/prefixes.ts';
import type { Models } from '../cost/models.ts';
import { isBilled, type Conversation } from '../engine/conversation.ts';
import { windowsUpTo } from '../engine/timeline.ts';
import type { Transcript } from '../transcript/read.ts';
import { Bill } from './bill.ts';
import { Contents } from './contents.ts';
import { isoTime, Trace } from './curve.ts';
import { storyOf, type SessionStory } from './explanation.ts';
import { CONTEXT_KINDS, type ContextKind } from './kinds.ts';
import type { MissCause } from './misses.ts';
import { noAmounts, type FileRows } from './rows.ts';
import { summed } from './summary.ts';
import { tallyOf } from './tally.ts';

export interface Inspection extends SessionStory {
  /** Those in the session's own file, and those in its subagents' files. `totalUsd` is both. */
  requests: number;
  billUsd: number;
  subagents: { requests: number; billUsd: number };
  /** The size of the last request, which `parts` add up to. It is estimated if none followed the last cut or compaction. */
  contextTokens: number;
  recorded: boolean;
  /** The starting prefix, then the largest first. Results are named by tool. */
  parts: { name: string; kind: ContextKind; tokens: number }[];
  /** The main conversation, over all of its windows. `missCauses` has the subagents' misses too. */
  turns: { contextTokens: number; usd: number }[];
  misses: { turn: number; at: string | null; tokens: number; usd: number; cause: MissCause }[];
  unpriced: string[];
}

type LastContext = Pick<Inspection, 'contextTokens' | 'recorded' | 'parts'>;

function partsOf({ old, added, tools }: Contents, contextTokens: number): Inspection['parts'] {
  const [prefix, ...others] = CONTEXT_KINDS.flatMap((kind, place) => {
    const tokens = old[place]! + added[place]!;
    const shares = kind === 'results' ? tools.tokenShares() : [];
    return shares.length === 0
      ? [{ name: kind, kind, tokens: Math.floor(tokens) }]
      : shares.map(([tool, share]) => ({
          name: `results: ${tool}`,
          kind,
          tokens: Math.floor(tokens * share),
        }));
  });
  const parts = others.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens);
  return [{ ...prefix!, tokens: contextTokens - sumOf(parts, ({ tokens }) => tokens) }, ...parts];
}

function lastContext(last: Conversation, models: Models): LastContext {
  let contents: Contents | undefined;
  let contextTokens = 0;
  for (const window of windowsUpTo(last).filter((each) => each === last || isBilled(each))) {
    const measured = measure(window, { models });
    contents = new Contents(measured, contents?.prefixTokens);
    const billed = window.turns.flatMap(({ request }, turn) => (request ? [turn] : []));
    for (const turn of billed.length > 0 ? billed : [window.turns.length - 1]) {
      contextTokens = Math.round(measured.sizes.tokens[withInput(turn)]!);
      contents.advance(turn, contextTokens);
      contents.tools.charge(0, 0);
    }
  }
  const request = last.turns.findLast((turn) => turn.request)?.request;
  const recorded = request !== undefined && request.prunedTokens === undefined;
  return { contextTokens, recorded, parts: partsOf(contents!, contextTokens) };
}

/** `own` has the rows of `transcript`, and `delegated` those of its subagents' files. */
export function inspectionOf(
  transcript: Transcript,
  own: FileRows,
  delegated: readonly FileRows[],
  models: Models,
): Inspection {
  // With no other session in the tally, a fork is nobody's copy.
  const files = [own, ...delegated].map((file) => summed({ ...file, session: own.session, isCopy: false }));
  const session = tallyOf(files, {}).costliest[0] ?? {
    amounts: noAmounts(),
    bill: new Bill(),
    trace: new Trace(),
  };
  if (own.subagent) {
    session.trace = new Trace();
    for (const row of own.rows) session.trace.add(row, true);
  }
  const { amounts, trace } = session;
  const billUsd = sumOf(own.rows, (row) => row.amounts.usd);
  const requests = amounts.requests - own.rows.length;
  const last = transcript.current ?? transcript.conversations.at(-1);
  return {
    requests: own.rows.length,
    billUsd,
    subagents: { requests, billUsd: delegated.length > 0 ? Math.max(0, amounts.usd - billUsd) : 0 },
    ...(last ? lastContext(last, models) : { contextTokens: 0, recorded: false, parts: [] }),
    ...storyOf(session),
    turns: trace.contextTokens.map((contextTokens, index) => ({ contextTokens, usd: trace.usd[index]! })),
    misses: trace.events.flatMap(({ turn, miss }) =>
      miss ? [{ turn, at: isoTime(miss.sentAt), tokens: miss.tokens, usd: miss.usd, cause: miss.cause }] : [],
    ),
    unpriced: Object.keys(amounts.unpriced ?? {}),
  };
}
