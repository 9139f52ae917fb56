// A policy decides a request before it is sent: its bill, its reply and all that follows must change nothing.
import { join } from 'node:path';
import fc from 'fast-check';
import ts from 'typescript';
import { FoldSizes } from '../../lib/context/folding.ts';
import { measure } from '../../lib/context/measure.ts';
import { Models } from '../../lib/cost/models.ts';
import { wholeTimeline } from '../../lib/engine/timeline.ts';
import { Words } from '../../lib/engine/words.ts';
import { AUTO_SELECTION } from '../../lib/policy/auto.ts';
import { FILTER_SELECTION } from '../../lib/policy/filter.ts';
import { CUT_POLICIES, FOLD } from '../../lib/policy/index.ts';
import { baselineOf } from '../../lib/replay/baseline.ts';
import { simulateCompactions } from '../../lib/replay/simulate-compactions.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { ROOT, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, filler, scripts, seeded } from '../support/scripts.js';
import { runPolicy } from '../support/simulation.js';

const home = scratch();
const whatIf = { models: new Models() };
const sizeOf = (usage) =>
  usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;

/** The records up to a request, and then another reply to it, with another bill on the other cache lifetime. */
function scrambled({ records, requests }, step, growth) {
  const first = records.findIndex(({ requestId }) => requestId === requests[step].requestId);
  const { message } = records[first];
  const tokens = Math.max(1, (step > 0 ? sizeOf(requests[step - 1].message.usage) : 0) + growth);
  const was1h = requests[0].message.usage.cache_creation.ephemeral_1h_input_tokens > 0;
  const usage = {
    input_tokens: 0,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: tokens,
    cache_creation: { [`ephemeral_${was1h ? '5m' : '1h'}_input_tokens`]: tokens },
    output_tokens: 9999,
  };
  const content = [
    { type: 'thinking', thinking: 'Otherwise. '.repeat(500), signature: 'other' },
    { type: 'text', text: 'See totalFor1x1 and totalFor2x1.' },
    { type: 'tool_use', id: 'other', name: 'Write', input: { file_path: '/src/a.ts' } },
  ];
  return [...records.slice(0, first), { ...records[first], message: { ...message, usage, content } }];
}

/** Less than the new results need, and far more. */
const growths = fc.constantFrom(-3000, 30, 200_000);
const ids = (results) => results.map(({ call }) => call.id);

/** By request: all that the policy was told or could ask, and what it did. */
function decisionsOf(records, policy) {
  const told = [];
  const { states } = runPolicy(home.write(records), (known) => {
    const figures = Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(known)))
      .filter(([, { get }]) => get)
      .map(([name]) => [name, known[name]]);
    const arrivals = known.arrivals(FILTER_SELECTION);
    const eligible = known.eligible(AUTO_SELECTION);
    const results = [...arrivals, ...eligible.results()];
    const edits = policy(known);
    told.push({
      figures,
      results: ids(results),
      tokens: [eligible.tokens, ...results.map((result) => known.netTokensOf(result))],
      novelty: results.map((result) => known.noveltyOf(result)),
      trades: results.flatMap(({ turn }) =>
        ['warm', 'prepared'].map((cache) => known.weigh(turn, 100, cache)),
      ),
      trade: edits.trade,
    });
    return edits;
  });
  return states.map((state, step) => ({ ...told[step], state }));
}

test.each(CUT_POLICIES.map(({ id, policy }) => [id, policy]))('%s is told and does the same', (_, policy) =>
  fc.assert(
    fc.asyncProperty(
      scripts({ minSteps: 10 }),
      fc.array(fc.tuple(fc.nat(), growths), { minLength: 4, maxLength: 4 }),
      async (script, changes) => {
        const played = await playOnMock(script);
        const whole = decisionsOf(played.records, policy);
        for (const [pick, growth] of changes) {
          const step = pick % whole.length;
          expect(decisionsOf(scrambled(played, step, growth), policy)).toEqual(whole.slice(0, step + 1));
        }
      },
    ),
    { ...seeded(6), endOnFailure: true },
  ),
);

test('the fold rule is told the same, and folds at the same prompts', async () => {
  function foldsOf(records) {
    const { current } = readTranscript(home.write(records), new Words(), { quotes: true });
    const measured = measure(wholeTimeline(current), whatIf);
    const told = [];
    const atPrompt = (situation) =>
      told.push(JSON.stringify(situation)) && FOLD.compaction.atPrompt(situation);
    const { restarts } = simulateCompactions(
      { measured, sizes: new FoldSizes(measured), baseline: baselineOf(measured, whatIf), session: 'id' },
      { ...FOLD.compaction, atPrompt },
    );
    return { told, restarts };
  }
  const steps = Array.from({ length: 10 }, (_, round) => [
    {
      prompt: `Round ${round}.`,
      gapSeconds: round === 3 ? 5000 : 10,
      calls: [bash('./a', filler(round, 40_000))],
    },
    { calls: [bash('./b', filler(round, 40_000))] },
    { text: 'Done.' },
  ]).flat();
  const played = await playOnMock({ model: 'claude-opus-4-8', steps });
  const whole = foldsOf(played.records);
  expect(whole.restarts.length).toBeGreaterThan(1);
  for (let step = 3; step < steps.length; step += 3) {
    for (const growth of [-3000, 200_000])
      expect(foldsOf(scrambled(played, step, growth))).toEqual({
        told: whole.told.slice(0, step / 3),
        restarts: whole.restarts.filter(({ turn }) => turn <= step),
      });
  }
});

test('a policy that reaches for the bill or a later turn does not compile', () => {
  const fair = ['known.contextTokens', 'result.output.bytes', 'known.prices.beta'];
  const cheating = [
    'known.measured',
    'known.context',
    'known.conversation',
    'known.turns',
    'known.usage',
    'known.prices.model',
    'known.eligible(selection).candidates',
    'known.eligible(selection).results()[0]!.until',
    'result.request',
    'result.turn.request',
    'known.turn = 9',
  ];
  const path = join(ROOT, 'lib/policy/trial.ts');
  const source = [
    `import type { Known } from './known.ts'; import type { Result } from '../engine/conversation.ts';` +
      `import type { Selection } from '../engine/planner.ts';` +
      `declare const known: Known, result: Result, selection: Selection;`,
    ...fair,
    ...cheating,
  ];
  const options = {
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    module: ts.ModuleKind.NodeNext,
    types: [],
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === path ? source.join(';\n') : readFile(name));
  const program = ts.createProgram([path], options, host);
  const file = program.getSourceFile(path);
  const refused = program
    .getSemanticDiagnostics(file)
    .map(({ start }) => source[file.getLineAndCharacterOfPosition(start).line]);
  expect(refused).toEqual(cheating);
});
