// Undoes a session's last fold. The transcript still holds all that was folded, so it is mostly enough to silence
// the records that the fold wrote: the client then walks straight past them.

import type { Json } from '../base/json.ts';
import type { OpenFile } from '../base/lines.ts';
import { sumOf } from '../base/lists.ts';
import { measure, type Measured } from '../context/measure.ts';
import { withInput } from '../context/prefixes.ts';
import type { Block, Compaction } from '../engine/conversation.ts';
import { blockTokens } from '../engine/tokens.ts';
import type { FilterActions } from '../ledger/actions.ts';
import { applyLedger } from '../ledger/filtered.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { changeAt, withEarlierCopies, type LineChange } from './changes.ts';
import { placeholderFor } from './edit-record.ts';
import { tracesOfFold, withThinkingBack, withUsageBack, type FoldTraces } from './fold-traces.ts';
import { repeatedNotices } from './repeated-notices.ts';
import type { Resumable } from './session.ts';
import type { Contents, ForkPlan } from './write.ts';

/** A bill that is this much over the context before a fold is from before a prune. */
const PRUNED_RATIO = 1.05;

type Changes = Map<number, LineChange>;

export interface Unfolding {
  plan: ForkPlan;
  afterTokens: number;
  /** The requests that were answered since the fold. */
  requestsSince: number;
  /** The thinking done since the fold, where that is signed over the log. */
  thinking: { blocks: number; tokens: number };
  /** Whether the thinking from before the fold goes too, having been signed over the filter's pointers. */
  dropsOlderThinking: boolean;
}

const tokensOf = ({ terms }: Measured, blocks: readonly Block[]): number =>
  sumOf(blocks, (block) => blockTokens(block, terms.at(-1)!.recordedModel));

function addStep(changes: Changes, line: number, step: (record: Json) => Json): void {
  const change = changeAt(changes, line);
  const { restore = (record: Json) => record } = change;
  change.restore = (record) => step(restore(record));
}

const UNFOLDED = { type: 'system', subtype: 'winnow_unfolded', isMeta: true };
const STRIPPED = { type: 'attachment', attachment: { type: 'thinking_stripped', scope: 'all' } };

function replace(changes: Changes, line: number, uuid: string, fields: Json): void {
  addStep(changes, line, (record) =>
    record.uuid === uuid ? { ...placeholderFor(record), ...fields } : record,
  );
}

/** Each record keeps its place in the tree, and the boundary joins what it had ended. */
function silence(changes: Changes, { written }: Compaction, dropsOlderThinking: boolean): void {
  for (const [index, { uuid, parent, line }] of written.entries()) {
    const role = index === 0 && dropsOlderThinking ? STRIPPED : UNFOLDED;
    replace(changes, line, uuid, { parentUuid: parent ?? null, ...role });
  }
}

/** Gives the tail its thinking back, and the last reply before the fold its usage. */
function restoreTail(
  changes: Changes,
  before: Measured,
  { thinking, thinkingLines, beforeTokens }: FoldTraces,
): void {
  for (const line of thinkingLines) addStep(changes, line, (record) => withThinkingBack(record, thinking));
  const { turns } = before.conversation;
  const last = turns.findLastIndex(({ reply }) => reply.length > 0);
  const { request, reply = [] } = turns[last] ?? {};
  if (!request) return;
  const excessTokens = before.sizes.expectedTokens.at(-1)! - beforeTokens;
  const contextTokens = Math.max(1, Math.round(before.sizes.tokens[withInput(last)]! - excessTokens));
  for (const { origin } of reply) {
    addStep(changes, origin, withUsageBack);
    if (beforeTokens + excessTokens > PRUNED_RATIO * beforeTokens)
      changeAt(changes, origin).usage = { key: request.responseKey, contextTokens, droppedOutputTokens: 0 };
  }
}

/** The originals of such copies come back whole, so the later bills would understate the growth. */
function hasPrunedCopies({ kept, written }: Compaction): boolean {
  const copies = new Set(written.map(({ uuid }) => uuid));
  return [...kept].some(
    (block) => block.kind === 'output' && block.form === 'pointer' && copies.has(block.record),
  );
}

/** What the context has grown by since the fold: from the bills where there are any. */
function tokensSince({ measured, contextTokens }: Resumable, isNew: (block: Block) => boolean): number {
  const { conversation, terms, sizes } = measured;
  const billed = hasPrunedCopies(conversation.compaction!)
    ? -1
    : conversation.turns.findIndex(({ request }) => request);
  const first = billed < 0 ? terms.length - 1 : billed;
  const sent = conversation.turns
    .slice(0, first + 1)
    .flatMap(({ input, reply }, turn) => (turn < first ? [...input, ...reply] : input));
  const estimated = sumOf(sent.filter(isNew), (block) => blockTokens(block, terms[first]!.recordedModel));
  return estimated + (billed < 0 ? 0 : Math.max(0, contextTokens - sizes.tokens[withInput(first)]!));
}

/** The client reads how full it is from the last reply, whose bill was for the folded context. */
function raiseUsage(changes: Changes, measured: Measured, afterTokens: number, dropped: Set<Block>): void {
  const { turns } = measured.conversation;
  const stays = (block: Block): boolean => !dropped.has(block);
  const last = turns.findLastIndex(({ request, reply }) => request && reply.some(stays));
  if (last < 0) return;
  const { reply, request } = turns[last]!;
  const later = [...reply, ...turns.slice(last + 1).flatMap((turn) => [...turn.input, ...turn.reply])];
  const usage = {
    key: request!.responseKey,
    contextTokens: Math.max(1, afterTokens - Math.round(tokensOf(measured, later.filter(stays)))),
    droppedOutputTokens: Math.round(
      tokensOf(
        measured,
        reply.filter((block) => !stays(block)),
      ),
    ),
  };
  for (const { origin } of reply) changeAt(changes, origin).usage = usage;
}

/** Undefined unless the last compaction was a fold, or another plugin's. */
export function unfolding(session: Resumable, file: OpenFile, ledger: FilterActions): Unfolding | undefined {
  const { transcript, measured, filtered, staleThinking, models } = session;
  const { turns, previous, compaction } = measured.conversation;
  if (!previous || !compaction || compaction.by === 'client') return undefined;
  const sessionId = sessionIdOf(transcript);
  const before = measure(previous, { models });
  const binds = [...before.terms, ...measured.terms].some(({ bindsThinking }) => bindsThinking);
  const { pointers, staleTurns } = applyLedger(previous, ledger, sessionId, models);
  const dropsOlderThinking = binds && pointers.size + staleTurns.length > 0;

  const changes: Changes = new Map();
  silence(changes, compaction, dropsOlderThinking);
  const boundary = compaction.written[0]!;
  const traces = tracesOfFold(file, boundary.line, sessionId);
  const expectedTokens = before.sizes.expectedTokens.at(-1)!;
  // The size that the fold noted includes any of its tail that was rewound since.
  if (traces && traces.lastFolded !== boundary.parent)
    traces.beforeTokens = Math.min(traces.beforeTokens, expectedTokens);
  if (traces) restoreTail(changes, before, traces);

  const written = new Set(compaction.written.map(({ uuid }) => uuid));
  const isNew = (block: Block): boolean => !compaction.kept.has(block) && !written.has(block.record);
  const dropped = turns.flatMap(({ reply }) =>
    reply.filter((block) => binds && block.kind === 'thinking' && isNew(block)),
  );
  for (const block of [...dropped, ...filtered.thinking, ...staleThinking])
    if (block.kind === 'thinking') changeAt(changes, block.origin).thinking.add(block.id);
  const droppedTokens = tokensOf(measured, dropped);
  const repeated = repeatedNotices(file, previous, measured.conversation, isNew);
  for (const { origin, record } of repeated) replace(changes, origin, record, UNFOLDED);
  const olderTokens = dropsOlderThinking
    ? sumOf(before.estimates, ({ thinkingTokens }) => thinkingTokens)
    : 0;
  const beforeTokens = traces?.beforeTokens ?? expectedTokens;
  const goneTokens = droppedTokens + olderTokens + tokensOf(measured, repeated);
  const afterTokens = Math.round(beforeTokens + tokensSince(session, isNew) - goneTokens);
  raiseUsage(changes, measured, afterTokens, new Set([...dropped, ...repeated]));

  const { leaf: leafUuid, isMoved } = transcript.end;
  const all = withEarlierCopies(changes, transcript);
  const contents = (sessionId: string): Contents => ({
    changes: all,
    appended: isMoved ? [{ type: 'last-prompt', leafUuid, explicit: true, sessionId }] : [],
  });
  return {
    plan: { kind: 'unfold', label: 'unfold', identity: dropsOlderThinking, contents },
    afterTokens,
    requestsSince: sumOf(turns, ({ request }) => Number(request !== undefined)),
    thinking: { blocks: dropped.length, tokens: Math.round(droppedTokens) },
    dropsOlderThinking,
  };
}
