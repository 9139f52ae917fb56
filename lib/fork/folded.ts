// The fork that a fold writes: its source, then a compaction in the client's own form with the log for a summary.

import type { Json } from '../base/json.ts';
import { FORK_VERSION, type Stored } from '../transcript/stored.ts';
import type { Alterations } from './changes.ts';
import type { FoldedSession } from './folding.ts';
import { alteredLines } from './pruned.ts';
import type { Resumable } from './session.ts';
import { uuidFrom, type ForkPlan } from './write.ts';

const FOLD_VERSION = 1;

function alterationsOf(
  { measured }: Resumable,
  { fold, dropsThinking, afterTokens }: FoldedSession,
): Alterations {
  const { conversation, estimates } = measured;
  const { turns } = conversation;
  const head = fold.tail.blocks[0];
  const first = head
    ? turns.findLastIndex(({ input, reply }) => input.includes(head) || reply.includes(head))
    : turns.length;
  const thinkingDropped = new Set<number>();
  for (let turn = first; dropsThinking && turn < turns.length; turn++) thinkingDropped.add(turn);
  // The client adds the last reply, and what followed it, to the usage that it finds.
  const { replyTokens = 0, thinkingTokens = 0 } = estimates.at(-2) ?? {};
  const sinceTokens = head
    ? replyTokens - (dropsThinking ? thinkingTokens : 0) + estimates.at(-1)!.inputTokens
    : 0;
  return { cuts: [], isCut: () => false, thinkingDropped, tokensIn: () => afterTokens - sinceTokens };
}

/** The record that comes before a tail which starts at a prompt. */
function beforePrompt({ measured }: Resumable, { fold: { tail } }: FoldedSession): string | undefined {
  if (tail.startsAt !== 'input') return undefined;
  const blocks = measured.conversation.turns.flatMap(({ input, reply }) => [...input, ...reply]);
  const before = blocks[blocks.indexOf(tail.blocks[0]!) - 1];
  return before?.copy ?? before?.record;
}

function compaction(session: Resumable, folded: FoldedSession, forkId: string, thinking: string[]): Json[] {
  const { cwd, end, loadedTools } = session.transcript;
  const [boundaryUuid, anchorUuid] = [uuidFrom([forkId, 'boundary']), uuidFrom([forkId, 'log'])];
  const uuids = [...new Set(folded.fold.tail.blocks.map(({ copy, record }) => copy ?? record))];
  // Just after the source's last record, and not now, so that the same fold gives the same bytes.
  const timestamp = new Date((end.at || 0) + 1).toISOString();
  const common = { isSidechain: false, timestamp, userType: 'external', cwd, sessionId: forkId };
  // A rewind of the tail's first record would hang the next prompt on the log, where the client puts the tail back.
  const parentUuid = beforePrompt(session, folded);
  const lead = parentUuid
    ? [
        {
          parentUuid,
          type: 'system',
          subtype: 'winnow_tail',
          isMeta: true,
          uuid: uuidFrom([forkId, 'tail']),
          ...common,
        },
      ]
    : [];
  const preserved = uuids.length > 0 && {
    preservedSegment: { headUuid: uuids[0], anchorUuid, tailUuid: uuids.at(-1) },
    preservedMessages: { anchorUuid, uuids: [...lead.map(({ uuid }) => uuid), ...uuids] },
  };
  return [
    ...lead,
    {
      parentUuid: null,
      logicalParentUuid: end.leaf,
      type: 'system',
      subtype: 'compact_boundary',
      content: 'Conversation folded',
      level: 'info',
      compactMetadata: {
        trigger: 'manual',
        preTokens: session.contextTokens,
        ...(loadedTools.length > 0 && { preCompactDiscoveredTools: loadedTools }),
        ...preserved,
      },
      uuid: boundaryUuid,
      ...common,
      winnow: { v: FORK_VERSION, fold: { v: FOLD_VERSION, thinking } } satisfies Stored,
    },
    {
      parentUuid: boundaryUuid,
      type: 'user',
      message: { role: 'user', content: folded.logFor(forkId) },
      isVisibleInTranscriptOnly: true,
      isCompactSummary: true,
      uuid: anchorUuid,
      ...common,
    },
  ];
}

export function foldedFork(session: Resumable, folded: FoldedSession): ForkPlan {
  const alterations = alterationsOf(session, folded);
  const { turns } = session.measured.conversation;
  const thinking = [...alterations.thinkingDropped].flatMap((turn) =>
    turns[turn]!.reply.flatMap((block) => (block.kind === 'thinking' ? block.id : [])),
  );
  return {
    kind: 'fold',
    label: 'fold',
    identity: [folded.fold.log, session.filtered.pointers.size],
    contents(forkId, saved) {
      const changes = alteredLines(session, alterations, forkId, saved);
      for (const { usage } of changes.values()) if (usage) usage.isOfFold = true;
      return { changes, appended: compaction(session, folded, forkId, thinking) };
    },
  };
}
