// What `prune` says of what it could not, or need not, cut.
import { scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, filler, stepsOf } from '../support/scripts.js';

const home = scratch();
let path;
beforeAll(async () => {
  const steps = stepsOf([bash('ls', filler('a', 6000))]);
  path = home.write((await playOnMock({ steps }, { start: '2026-01-01T09:00:00Z' })).records);
});

test("--explain calls a fork's pointers pointers", () => {
  const { fork } = home.json(['prune', path]);
  expect(home.json(['prune', fork.path, '--explain']).explained[0].verdict).toBe('kept: already a pointer');
});

test('--free says when it frees less than was asked for, however the outcome is shown', () => {
  const run = (...args) => home.run(['prune', path, '--free', ...args]);
  const shortfall = /asked\sfor\s50%[^]*only\s1\d%/;
  expect(run('50%').stdout).toMatch(shortfall);
  expect(run('50%', '--print-id').stderr).toMatch(shortfall);
  expect(run('50%', '--json').stderr).toMatch(shortfall);
  expect(run('50%', '--keep-last', '9').stdout).toMatch(/Nothing to prune[^]*only\s0%/);
  expect(run('5%').stdout).not.toMatch(/asked/);
});
