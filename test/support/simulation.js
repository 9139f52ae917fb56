// Runs a policy over a transcript in this process, and notes what it had done at each request.
import { measure } from '../../lib/context/measure.ts';
import { Models } from '../../lib/cost/models.ts';
import { usdOf } from '../../lib/cost/usage.ts';
import { NEVER } from '../../lib/engine/conversation.ts';
import { pointerText, pointerTo, stubNote } from '../../lib/engine/pointer.ts';
import { Words } from '../../lib/engine/words.ts';
import { baselineOf } from '../../lib/replay/baseline.ts';
import { simulate } from '../../lib/replay/simulate.ts';
import { readTranscript } from '../../lib/transcript/read.ts';

const SESSION = '00000000-0000-4000-8000-000000000001';
const models = new Models();

function stateOf(context) {
  const { deferred, spareBreakpoint } = context.request;
  const pointers = new Map(
    context.cuts.map(({ result, rule }) => [result, pointerTo(result, rule, SESSION)]),
  );
  const stubs = [...context.measured.planner().referents.keys()].filter(({ turn }) => turn <= context.turn);
  return {
    pointers: Object.fromEntries(
      [...pointers.values()].map((pointer) => [pointer.toolUseId, pointerText(pointer)]),
    ),
    notes: Object.fromEntries(
      stubs.map((stub) => [
        stub.call.id,
        context
          .cutReferents(stub)
          .map((result) => stubNote(pointers.get(result)))
          .join(''),
      ]),
    ),
    deferred: deferred.map(({ result }) => result.call.id),
    thinkingDropped: [...context.thinkingDropped],
    spareBreakpoint: spareBreakpoint === NEVER ? null : spareBreakpoint,
  };
}

/** Gives the recorded `billUsd`, the policy's `netUsd`, and its `states` by request. */
export function runPolicy(path, policy) {
  const outcome = { billUsd: 0, netUsd: 0, states: [] };
  const onRequest = (context) => outcome.states.push(stateOf(context));
  for (const conversation of readTranscript(path, new Words()).conversations) {
    const measured = measure(conversation, { models });
    const baseline = baselineOf(measured, { models });
    const { netUsd } = simulate(measured, baseline, { policy, onRequest });
    for (const usage of baseline) if (usage) outcome.billUsd += usdOf(models.get(usage.model).price, usage);
    for (const usd of netUsd) outcome.netUsd += usd;
  }
  return outcome;
}

/** Edits a request of play.js as a state says. It shares nothing with the proxy's renderer. */
export function applyState(body, { pointers, notes, deferred, thinkingDropped, spareBreakpoint }) {
  const { messages } = body;
  for (const block of messages.flatMap(({ content }) => content)) {
    const pointer = pointers[block.tool_use_id];
    if (pointer) block.content = pointer + (/\n\n<system-reminder>[^]*/.exec(block.content)?.[0] ?? '');
    else if (notes[block.tool_use_id]) block.content += notes[block.tool_use_id];
  }
  for (const turn of thinkingDropped) {
    messages[2 * turn + 1].content = messages[2 * turn + 1].content.filter(({ type }) => type !== 'thinking');
  }
  const last = messages.at(-1).content.at(-1);
  const mark = (message) => message && (message.content.at(-1).cache_control = last.cache_control);
  if (spareBreakpoint !== null) mark(messages[2 * spareBreakpoint - 1]);
  if (deferred.length > 0) {
    mark(messages.at(-2));
    delete last.cache_control;
  }
}
