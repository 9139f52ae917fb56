// Sessions that are really folded or pruned in mid-play, on the mock.
import { join } from 'node:path';
import { readRecords, ROOT, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, filler, numbered, read } from '../support/scripts.js';

/** A prompt, then a request for each call, then an answer. */
export const task = (calls, first = {}, each = {}) => [
  ...calls.map((call, index) => ({
    ...(index === 0 && { prompt: 'Please do the next part.', ...first }),
    ...each,
    calls: [call].flat(),
  })),
  { text: 'That part is done.' },
];

export const listings = (tag, count, bytes = 20_000) =>
  Array.from({ length: count }, (_, index) => bash(`ls ${tag}${index}`, filler(`${tag}${index}`, bytes)));
export const chores = (count) => Array.from({ length: count }, (_, index) => bash(`./chore ${index}`, 'ok'));
export const page = (name) => read(`/src/${name}.ts`, numbered(name, 1, 900));

/** A fork's fold, as the plugin would have left it in the source: the log, then copies of the tail. */
function inPlace(source, fork, trigger) {
  const at = fork.findLastIndex(({ subtype }) => subtype === 'compact_boundary');
  const [boundary, log] = fork.slice(at);
  const { sessionId } = source.at(-1);
  const tail = boundary.compactMetadata.preservedMessages.uuids
    .map((uuid) => source.find((record) => record.uuid === uuid))
    .filter(({ message }) => message.content[0].type !== 'thinking');
  const copies = tail.map((record, index) => ({
    ...record,
    uuid: `${record.uuid}+`,
    copyOf: record.uuid,
    parentUuid: index === 0 ? log.uuid : `${tail[index - 1].uuid}+`,
    message: {
      ...record.message,
      ...(record.message.usage && { usage: { input_tokens: 0, output_tokens: 0 } }),
    },
  }));
  return [
    ...source,
    { ...boundary, sessionId, winnow: undefined, compactMetadata: { trigger } },
    { ...log, sessionId, isCompactSummary: undefined, rowSource: 'hook' },
    ...copies,
  ];
}

/**
 * A step's `before` is what the user does ahead of its prompt: a command line that forks, or `plugin` or `/compact`
 * for a fold in place. Every file stays in the home, as it would.
 */
export async function playAided(script) {
  const home = scratch();
  const save = (records) => home.write(records, `${records.at(-1).sessionId}.jsonl`);
  function beforePrompt(records, nowMs, index) {
    const { before } = script.steps[index];
    if (!before) return undefined;
    const trigger = { plugin: 'auto', '/compact': 'manual' }[before];
    const [name, ...options] = trigger
      ? ['fold', '--force', '--out', join(home.root, 'aside')]
      : before.split(' ');
    const clock = {
      NODE_OPTIONS: `--require "${join(ROOT, 'test/support/fixed-clock.cjs')}"`,
      FIXED_NOW: nowMs,
    };
    const { stdout, stderr } = home.run([name, save(records), ...options, '--json'], clock);
    if (!stdout.includes('"path"')) throw new Error(stdout + stderr);
    const fork = readRecords(JSON.parse(stdout).fork.path);
    return trigger ? inPlace(records, fork, trigger) : fork;
  }
  const { records, api } = await playOnMock(script, { beforePrompt });
  return { home, path: save(records), records, billUsd: api.billUsd() };
}

export const plainUsd = async (script) => (await playOnMock(script)).api.billUsd();

export const routeIn = ({ byRoute }, name) => byRoute.find(({ route }) => route === name);
