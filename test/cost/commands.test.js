import fs from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/cli.js';

const home = scratch();
fs.writeFileSync(join(home.root, 'prices.json'), '{"local": {"input": 1, "output": 2, "beta": 0.5}}');

const HALF = 'breakeven --S 40k --D 20,000';
const near = (value) => expect.closeTo(value, 3);

test.each([
  [`${HALF} --turns 30`, { turns: 18, paidOnce: 36_000, earnedPerTurn: 2000, afterTurns: { net: 24_000 } }],
  [`${HALF} --ttl 5m`, { turns: near(10.5) }],
  [`${HALF} --model claude-opus-5-6`, { turns: near(38) }],
  [`${HALF} --model local --prices prices.json`, { turns: near(2) }],
  [`${HALF} --alpha 1 --beta 0.25`, { turns: near(2) }],
  [`${HALF} --hit-rate 50%`, { beta: near(1.05), turns: near(-0.1 / 1.05) }],
  [`${HALF} --cold`, { turns: 0, paidOnce: -40_000 }],
  ['threshold --calls 25 --ttl 5m', { fraction: near(1.15 / 3.65), calls: 25 }],
  ['threshold --fraction 0.3 --depth 0.5 --ttl 5m', { fraction: 0.3, calls: near(7.6667) }],
  ['threshold --calls 10 --alpha 1 --beta 1 --planner 0.5', { fraction: near(0.05) }],
  ['threshold --calls 11 --cold --planner 0.5 --model opus-5-6', { fraction: near(0.2) }],
  [
    'threshold --calls 5 --hit-rate 0.83 --ttl 5m --compression 3',
    { fraction: near(0.3925), crossover: { hitRate: near(0.797) } },
  ],
])('%s --json', (line, expected) => expect(home.json(line.split(' '))).toMatchObject(expected));

test.each([
  [`${HALF} --turns 10`, /T\* = 18\. The cut pays after 18 more turns.*Paid once 36,000 █.*has lost 16,000/],
  ['breakeven --S 5k --D 5k', /T\* = -1\. The cut pays at once.*Saved at once 500 /],
  ['breakeven --S 1e12 --D 1 --beta 0.001', /pays after 1,998,999,999,998,000 more/],
  [
    'threshold',
    /5-minute 1.25 0.1 0.70 0.53 0.32 27 .*1-hour 2 0.1 0.79 0.66 0.43 44 .* 0.17 0.09 0.04 2.3 .* none none: /,
  ],
  ['threshold --model opus-5-6 --hit-rate 0.83 --depth 0.8', /As given.*Only 0.2 lies after/],
  ['threshold --fraction 30%', /30.0% of the context pays with 45 calls/],
  ['threshold --calls 1 --planner 1', /No cut pays/],
  ['threshold --calls 3 --cold', /Any cut pays/],
  ['threshold --compression 20', /At any hit rate, 20-fold compression costs less/],
])('%s says so in 80 columns', (line, expected) => {
  const { status, stdout, stderr } = home.run(line.split(' '));
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout.replace(/\s+/g, ' ')).toMatch(expected);
  expect(stdout.split('\n').filter((row) => row.length > 80)).toEqual([]);
});

test.each([
  ['breakeven --D 1', '--S'],
  ['breakeven --S 1 --D', '--D'],
  ['breakeven --S 10 --D 11', '--D'],
  ['breakeven --S -5 --D 1', '--S'],
  ['breakeven --S 5 --D 0', '--D'],
  ['breakeven --S lots --D 1', '--S'],
  ...[
    '--turns 1.5',
    '--ttl 2h',
    '--model gpt-5',
    '--alpha 0',
    '--beta 3',
    '--hit-rate 83',
    '--prices missing.json',
  ].map((option) => [`${HALF} ${option}`, option.split(' ')[0]]),
  ...[
    '--calls 0',
    '--fraction 0',
    '--depth 2',
    '--planner -1',
    '--compression 0.5',
    '--calls 5 --fraction 0.3',
    '--fraction 0.6 --depth 0.5',
  ].map((option) => [`threshold ${option}`, option.split(' ')[0]]),
])('%s is bad usage that names %s', (line, option) => {
  expect(home.run(line.split(' '))).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(`^winnow: .*${option}\\b.*\n$`),
  });
});
