// What the fold suites share: holding a folded fork's first request against its source's.
import { isLog } from '../../lib/engine/pointer.ts';
import { isThinking } from '../mock-api/blocks.js';
import { blocksSent } from './fork-support.js';

/** The log of a request, which must have just one, in the user's role. */
export function logSent(body) {
  const logs = blocksSent(body).filter(({ text = '' }) => isLog(text));
  expect(logs.map(({ role }) => role)).toEqual(['user']);
  return logs[0].text;
}

/** The client moves its reminders about, and appends them to results on some models. */
const bare = (text) => text.replace(/<system-reminder>[^]*<\/system-reminder>/, '').trim();

/** The model's blocks and their results. */
const workIn = (body) =>
  blocksSent(body)
    .filter(({ role, type }) => role === 'assistant' || type === 'tool_result')
    .map((block) => {
      if (block.type !== 'tool_result') return block;
      const content = [block.content ?? []]
        .flat()
        .map((part) => part.source ?? bare(part.text ?? part.tool_name ?? part));
      return { ...block, content: content.filter(Boolean) };
    });

/** Parallel results have no order of their own, and the client's is not always the file's. */
function withResultsSorted(blocks) {
  const runs = [];
  for (const block of blocks) {
    if (block.tool_use_id && runs.at(-1)?.[0].tool_use_id) runs.at(-1).push(block);
    else runs.push([block]);
  }
  return runs.flatMap((run) => run.sort((a, b) => a.tool_use_id.localeCompare(b.tool_use_id)));
}

/** The fork's turns must be the last of the source's, unaltered but for any thinking that had to go. */
export function expectSameTail(sourceBody, forkBody, { kept }) {
  const isOurs = (block) => !(kept.dropsThinking && isThinking(block));
  // The client closes a turn that was left open, with words of its own.
  const isRecorded = ({ text }) => text !== 'No response requested.';
  const [source, tail] = [workIn(sourceBody).filter(isOurs), workIn(forkBody)].map((all) =>
    withResultsSorted(all.filter(isRecorded)),
  );
  expect(tail).toEqual(source.slice(source.length - tail.length));
  expect(tail.length).toBeGreaterThanOrEqual(kept.tailReplies - 1);
  return tail;
}
