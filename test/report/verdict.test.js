// The verdict against its own table, for any figures: the demo's report, with its numbers drawn at random.
import fc from 'fast-check';
import { FIXTURES, scratch } from '../support/cli.js';

// The renderers read these when they are loaded.
Object.assign(process.env, { COLUMNS: '80', NO_COLOR: '1' });
const { Models } = await import('../../lib/cost/models.ts');
const { choicesIn, passedOver } = await import('../../lib/replay/advice.ts');
const { Habits } = await import('../../lib/replay/habits.ts');
const { renderPage } = await import('../../lib/report/html/page.ts');
const { briefReplay, fullReplay } = await import('../../lib/report/replay.ts');
const { printReport } = await import('../../lib/report/terminal.ts');
const { verdictOf } = await import('../../lib/report/verdict.ts');

const demo = scratch().json(['replay', FIXTURES]);
const BASELINES = ['mask-10', 'self-gc'];
const PROXY = ['filter', 'auto', 'filter+prune-CB'];
const TTLS = {
  'cache-5m': ['main', '5m', 'promptCacheTtl'],
  'cache-1h': ['main', '1h', 'promptCacheTtl'],
  'subagent-cache-5m': ['subagent', '5m', 'subagentPromptCacheTtl'],
  'subagent-cache-1h': ['subagent', '1h', 'subagentPromptCacheTtl'],
};

const part = (min, max) => fc.integer({ min: min * 1e4, max: max * 1e4 }).map((value) => value / 1e4);
const figures = fc.record({
  net: fc.oneof(part(-0.1, 0.02), part(0, 0.4)),
  refetch: part(0, 0.1),
  spread: fc.oneof(part(0, 0.01), part(0, 0.4)),
  thinking: part(0, 0.3),
  touched: part(0, 0.3),
});
const exactly = (count) => fc.array(figures, { minLength: count, maxLength: count });
const foreign = fc.constantFrom('', 'shop', 'long words '.repeat(30), 'x'.repeat(300));
const cases = fc.record({
  billUsd: fc.constantFrom(0.37, 20, 957.1, 48_000),
  policies: exactly(demo.policies.length),
  ttls: exactly(4),
  hidden: fc.array(part(0, 0.1), { maxLength: 3 }),
  model: fc.constantFrom('claude-opus-5-6', 'claude-opus-4-8', 'claude-haiku-4-5'),
  isUnpriced: fc.boolean(),
  text: foreign,
});

function reportOf({ billUsd, policies, ttls, hidden, model, isUnpriced, text }) {
  const netOf = ({ net, spread }) => ({
    netUsd: net * billUsd,
    netShare: (net * billUsd) / billUsd,
    netShareRange: [net - spread, net + spread],
  });
  const comparison = {
    ...demo,
    billUsd,
    policies: policies.map((row, index) => ({
      ...demo.policies[index],
      ...netOf(row),
      netAfterRefetchUsd: (row.net - row.refetch) * billUsd,
      netAfterRefetchShare: ((row.net - row.refetch) * billUsd) / billUsd,
      thinkingUsd: row.thinking * billUsd,
      touchedShare: row.touched,
    })),
    cacheTtl: Object.values(TTLS).map(([thread, ttl, setting], at) => ({
      thread,
      ttl,
      setting,
      ...netOf(ttls[at]),
    })),
    unusedListings: hidden.map((share) => {
      const [usd, settings] = [share * billUsd, { skillOverrides: { [text]: 'off' } }];
      const items = [{ kind: 'skill', name: text, tokens: 100, usd, settings }];
      return {
        project: text,
        folder: null,
        sessions: 3,
        usd,
        hiddenUsd: usd,
        settings,
        settingsFile: '.claude/settings.local.json',
        items,
      };
    }),
    costlySessions: demo.costlySessions.map((session) => ({ ...session, title: text })),
    unpriced: isUnpriced ? [{ model: text, requests: 12_345 }] : [],
    unreadable: isUnpriced ? ['a', 'b'] : [],
  };
  const habits = new Habits();
  const ttlSavingUsd = Object.fromEntries(
    Object.values(TTLS).map(([thread, ttl]) => [`${thread} ${ttl}`, 1]),
  );
  for (const subagentRequests of [0, 1])
    habits.note({ at: 1, model, contextTokens: 1000, amounts: { subagentRequests, ttlSavingUsd } });
  const choices = choicesIn(comparison, { habits, models: new Models(), isWhatIf: false });
  const verdict = verdictOf(choices, billUsd, `winnow replay ${text}`.trim());
  const report = { ...comparison, verdict, notAdvised: passedOver(choices), currentModel: model };
  return { report, view: { whatIfs: text ? [text] : [], sessions: false } };
}

const holds = (numRuns, check) =>
  fc.assert(
    fc.property(cases, (given) => void check(reportOf(given), given)),
    { seed: 14, numRuns, endOnFailure: true },
  );

/** What the JSON's tables say that each option saves. */
function savingsIn({ policies, cacheTtl, unusedListings }) {
  return new Map([
    ...policies.filter(({ id }) => !BASELINES.includes(id)).map((row) => [row.id, row.netAfterRefetchUsd]),
    ...Object.keys(TTLS).map((id, index) => [id, cacheTtl[index].netUsd]),
    ['hide-unused', unusedListings.reduce((sum, { hiddenUsd }) => sum + hiddenUsd, 0)],
  ]);
}

test('the verdict quotes its table, best first, and passes over nothing better without saying why', () => {
  holds(300, ({ report }, { model }) => {
    const savings = savingsIn(report);
    const steps = report.verdict.filter(({ id }) => id);
    expect(steps.length).toBeLessThanOrEqual(3);
    for (const { id, netAfterRefetchUsd } of steps)
      expect(netAfterRefetchUsd).toBeCloseTo(savings.get(id), 9);
    const amounts = steps.map((step) => step.netAfterRefetchUsd);
    expect(amounts).toEqual(amounts.toSorted((a, b) => b - a));

    const excused = report.notAdvised.map(({ id }) => id);
    const open = [...savings].filter(([id, usd]) => !excused.includes(id) && usd / report.billUsd >= 0.01);
    expect(amounts[0] ?? -Infinity).toBeCloseTo(Math.max(...open.map(([, usd]) => usd)), 9);
    if (open.some(([id]) => id.includes('cache') || id === 'hide-unused'))
      expect(steps.some(({ id }) => id.includes('cache') || id === 'hide-unused')).toBe(true);

    const useless =
      { 'claude-opus-5-6': PROXY, 'claude-haiku-4-5': ['compact-200k', 'compact-300k'] }[model] ?? [];
    expect(steps.filter(({ id }) => useless.includes(id) || excused.includes(id))).toEqual([]);
    expect(JSON.stringify(report.verdict)).not.toContain('--allow-bound');
  });
});

test('the terminal and the page give each step the figures of its row', () => {
  holds(30, ({ report, view }) => {
    const page = renderPage(fullReplay(report, view, true))
      .replace(/<small>.*?<\/small>/g, '')
      .replace(/<[^>]*>/g, ' ');
    for (const shown of [printReport(briefReplay(report, view)), page]) {
      const flat = shown.replace(/\s+/g, ' ');
      for (const { id, text, netAfterRefetchUsd } of report.verdict.filter((entry) => entry.id)) {
        const name = id.replace('+', '\\+');
        const [, usd, share] = new RegExp(`\\(${name}\\):? saves (\\S+) \\((\\S+)\\)`).exec(flat);
        const row = shown.split('What each option would have saved')[1];
        expect(
          new RegExp(`^ *${name} [^$\\n]*(\\$\\S+) +(\\S+)`, 'm').exec(row.replace('Risk  ', '\n')).slice(1),
        ).toEqual([usd, share]);
        expect(Math.abs(Number(usd.replace(/[$,]/g, '')) - netAfterRefetchUsd)).toBeLessThan(0.0051);
        expect(text).toContain(`${usd} (${share})`);
      }
    }
  });
});

test('the default report fits 50 lines of 80 columns, and keeps every usable policy', () => {
  holds(50, ({ report, view }) => {
    const lines = printReport(briefReplay(report, view)).split('\n');
    expect(lines.length).toBeLessThanOrEqual(50);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    const names = lines.map((line) => line.split(/[*~ ]/)[0]);
    expect(report.policies.map(({ id }) => id).filter((id) => !names.includes(id))).toEqual(BASELINES);
  });
});
