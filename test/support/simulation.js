// Runs a policy over a transcript in this process, and notes what it had done at each request.
import { Models } from '../../lib/cost/models.ts';
import { usdOf } from '../../lib/cost/usage.ts';
import { NEVER } from '../../lib/engine/conversation.ts';
import { pointerText, pointerTo, stubNote } from '../../lib/engine/pointer.ts';
import { Words } from '../../lib/engine/words.ts';
import { Layout } from '../../lib/policy/layout.ts';
import { baselineOf } from '../../lib/replay/baseline.ts';
import { simulate } from '../../lib/replay/simulate.ts';
import { readTranscript } from '../../lib/transcript/read.ts';

const SESSION = '00000000-0000-4000-8000-000000000001';
const models = new Models();

function stateOf(edits) {
  const pointers = new Map(
    edits.removed.map(({ result, rule }) => [result, pointerTo(result, rule, SESSION)]),
  );
  const stubs = [...edits.layout.planner.referents.keys()].filter(({ turn }) => turn <= edits.turn);
  return {
    pointers: Object.fromEntries(
      [...pointers.values()].map((pointer) => [pointer.toolUseId, pointerText(pointer)]),
    ),
    notes: Object.fromEntries(
      stubs.map((stub) => [
        stub.call.id,
        edits
          .missingReferents(stub)
          .map((result) => stubNote(pointers.get(result)))
          .join(''),
      ]),
    ),
    deferred: edits.deferred.map(({ result }) => result.call.id),
    thinkingGone: [...edits.thinkingGone],
    anchor: edits.anchor === NEVER ? null : edits.anchor,
  };
}

/** Gives the recorded `billUsd`, the policy's `netUsd`, its `states` by request, and its `edits` by conversation. */
export function runPolicy(path, policy) {
  const outcome = { billUsd: 0, netUsd: 0, states: [], edits: [] };
  const watched = (edits) => {
    const step = policy(edits);
    return () => {
      step();
      outcome.states.push(stateOf(edits));
    };
  };
  for (const conversation of readTranscript(path, new Words()).conversations) {
    const layout = new Layout(conversation, { models });
    const baseline = baselineOf(layout, { models });
    const { netUsd, edits } = simulate(layout, baseline, { policy: watched });
    for (const usage of baseline) if (usage) outcome.billUsd += usdOf(models.get(usage.model).price, usage);
    for (const usd of netUsd) outcome.netUsd += usd;
    outcome.edits.push(edits);
  }
  return outcome;
}

/** Edits a request of play.js as a state says. It shares nothing with the proxy's renderer. */
export function applyState(body, { pointers, notes, deferred, thinkingGone, anchor }) {
  const { messages } = body;
  for (const block of messages.flatMap(({ content }) => content)) {
    const pointer = pointers[block.tool_use_id];
    if (pointer) block.content = pointer + (/\n\n<system-reminder>[^]*/.exec(block.content)?.[0] ?? '');
    else if (notes[block.tool_use_id]) block.content += notes[block.tool_use_id];
  }
  for (const turn of thinkingGone) {
    messages[2 * turn + 1].content = messages[2 * turn + 1].content.filter(({ type }) => type !== 'thinking');
  }
  const last = messages.at(-1).content.at(-1);
  const mark = (message) => message && (message.content.at(-1).cache_control = last.cache_control);
  if (anchor !== null) mark(messages[2 * anchor - 1]);
  if (deferred.length > 0) {
    mark(messages.at(-2));
    delete last.cache_control;
  }
}
