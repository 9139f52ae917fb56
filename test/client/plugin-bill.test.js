// One long scripted session, with the plugin and without: the mock's two bills against replay and savings.
import { join } from 'node:path';
import { delegate, read, say, think } from './model.js';
import { createProject, HOUR_MS, MODES } from './plugin-support.js';

const SITTINGS = 4;
const PROMPTS = 6;
const STEPS = 11;
const SUBAGENT_STEPS = 4;
const TOLERANCE = 0.05;

/** Four sittings, hours apart. Each has six prompts, and one of those starts a subagent. */
async function play(project, mode, plugin) {
  let step = 0;
  const work = (steps) =>
    Array.from({ length: steps }, () => {
      const range = { offset: 1 + 60 * Math.floor(++step / 60), limit: 20 + ((step * 7) % 35) };
      return [
        think(`Step ${step} needs another part of the manual. `.repeat(1 + (step % 9))),
        ...(step % 3 === 0 ? [say(`Part ${step} is next.`)] : []),
        read(join(project.project, `pages/${step % 60}.txt`), range),
      ];
    });
  let resume;
  for (let sitting = 0; sitting < SITTINGS; sitting++) {
    const session = await project.start(mode, { plugin, resume, args: ['--model', 'claude-opus-5-6'] });
    for (let prompt = 0; prompt < PROMPTS; prompt++) {
      const turns = work(STEPS);
      if (prompt === 2) {
        project.model.queueSubagent(...work(SUBAGENT_STEPS), 'Those parts agree.');
        turns[5] = [think('A subagent can check this.'), delegate('Check these parts')];
      }
      await session.ask(`Work through chapter ${sitting}.${prompt}`, ...turns);
    }
    resume = session.id();
    await session.close();
    // The second break is short, so that the session grows enough for a fold while the cache is warm.
    project.wait(resume, sitting === 1 ? 1000 : 2 * HOUR_MS);
  }
  return resume;
}

const jsonOf = async (project, command) => JSON.parse((await project.winnow([command, '--json'])).stdout);

test.each(MODES)(
  'in %s mode, 300 requests cost less by what replay predicted and savings reports',
  async (mode) => {
    const [plain, folded] = [await createProject(), await createProject()];
    try {
      await play(plain, mode, false);
      const id = await play(folded, mode);
      for (const project of [plain, folded]) {
        expect([project.rejections(), project.summaries()]).toEqual([[], 0]);
        expect(project.requests().length + project.subagentRequests().length).toBeGreaterThanOrEqual(300);
      }
      const savedUsd = plain.mock.api.billUsd() - folded.mock.api.billUsd();
      const predicted = (await jsonOf(plain, 'replay')).policies.find((policy) => policy.id === 'fold');
      const reported = await jsonOf(folded, 'savings');
      expect(folded.boundaries(id)).toBeGreaterThanOrEqual(3);
      expect(Math.abs(predicted.netUsd / savedUsd - 1)).toBeLessThan(TOLERANCE);
      expect(Math.abs(reported.savedUsd / savedUsd - 1)).toBeLessThan(TOLERANCE);
    } finally {
      await Promise.all([plain.remove(), folded.remove()]);
    }
  },
  600_000,
);
