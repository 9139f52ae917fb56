import * as values from '../../lib/cli/values.ts';

test.each([
  ...['40000', '40,000', '40_000', '40 000', '40k', '40 K', '4e4', '0.04m', ' +40000 '].map((text) => [
    'size',
    text,
    40_000,
  ]),
  ['count', '0', 0],
  ['count', '16.1k', 16_100],
  ['proportion', '7%', 0.07],
  ['proportion', '.3', 0.3],
  ['positive', '1.250', 1.25],
  ['room', '20%', { share: 0.2 }],
  ['room', '50k', { tokens: 50_000 }],
])('%s reads %j', (kind, text, value) => expect(values[kind](text, '--x')).toEqual(value));

test.each([
  ...[
    '',
    'k',
    'many',
    '0',
    '-5',
    '0x10',
    'NaN',
    'Infinity',
    '1e999',
    '1e300',
    '1e-320',
    '4,00',
    '0,300',
    '40.000',
    '40%',
    '40kb',
  ].map((text) => ['size', text]),
  ['count', '1.5'],
  ['port', '65536'],
  ['proportion', '30'],
  ['proportion', '1k'],
  ['positive', '2%'],
  ['room', '20'],
  ['text', ''],
])('%s refuses %j, and names the option', (kind, text) =>
  expect(() => values[kind](text, '--x')).toThrow(/^--x /),
);

test('a bare date is a whole local day', () => {
  expect(values.moment('start')('2026-12-31', '--x')).toBe(+new Date(2026, 11, 31));
  expect(values.moment('end')('2026-12-31', '--x')).toBe(+new Date(2027, 0, 1));
  expect(values.moment('end')('2026-12-31T10:00Z', '--x')).toBe(Date.UTC(2026, 11, 31, 10));
  expect((Date.now() - values.moment('start')('2w', '--x')) / 86_400_000).toBeCloseTo(14);
});

test.each(['2026-02-30', '2026-13-01', '2026-12-01T25:00', '12/01/2026', '7', '999999999999d'])(
  '%j is no moment',
  (text) => {
    expect(() => values.moment('start')(text, '--x')).toThrow(/^--x takes a date/);
  },
);
