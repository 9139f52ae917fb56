// A session that was folded in place, and then pruned.
import { count, eachWithProject, textSent, tokensSent } from './plugin-support.js';

let project;
eachWithProject((made) => (project = made));

const json = async (...args) => JSON.parse((await project.winnow([...args, '--json'])).stdout);
const firstRequest = async (resume) => (await project.start('print', { resume })).ask('Go on.');

test("unfold counts the tail's pruned results, which come back whole", async () => {
  project.chooseFold('off');
  const session = await project.start('print');
  await session.ask('Read the manual', ...project.reading(11));
  await session.command('/compact');
  await session.ask('Read on', ...project.reading(9));
  const pruned = (await json('prune', session.id(), '--free', '40%', '--force')).fork.id;
  expect(count(textSent(await firstRequest(pruned)), 'page10 line1 ')).toBe(0);

  const { fork, contextTokens } = await json('unfold', pruned);
  const request = await firstRequest(fork.id);
  expect(count(textSent(request), 'page10 line1 ')).toBe(1);
  expect(Math.abs(contextTokens.after / tokensSent(request) - 1)).toBeLessThan(0.03);
}, 60_000);
