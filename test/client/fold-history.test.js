// Folds in the real client, where the user has gone back in the conversation or copied it.
import { join } from 'node:path';
import { promptsIn, rewind } from './history-support.js';
import { call, read, say, think } from './model.js';
import { count, eachWithProject, textSent } from './plugin-support.js';

const FILES = {
  'docs/CLAUDE.md': 'The docs rule is to use whole sentences.',
  'docs/intro.txt': 'An introduction.',
  '.claude/skills/tidy/SKILL.md':
    '---\nname: tidy\ndescription: The tidy skill, as listed\n---\nSweep twice.',
};

let project;
eachWithProject((each) => (project = each), FILES);

const forkBy = async (command, id) => (await project.winnow([command, id, '--print-id'])).stdout.trim();

async function begin(mode, options) {
  const session = await project.start(mode, options);
  const steering = [
    [think('First.'), read(join(project.project, 'docs/intro.txt'))],
    [call('Skill', { skill: 'tidy' })],
  ];
  await session.ask('WORD-A', ...steering, ...project.reading(6));
  await session.ask('WORD-B', ...project.reading(4));
  return session;
}

async function close(session) {
  const id = session.id();
  await session.close();
  return id;
}

test('a prompt that is rewound out of the tail of a fold in place stays gone', async () => {
  const session = await begin('terminal');
  await session.ask('WORD-C');
  await session.command('/compact');
  await session.ask('WORD-D');
  await rewind(session, 'WORD-C');
  await session.ask('WORD-E', ...project.reading(8));
  await session.command('/compact');
  expect(promptsIn(await session.ask('Go on.'))).toBe('ABE');
  const resume = await forkBy('unfold', await forkBy('unfold', await close(session)));
  expect(promptsIn(await (await project.start('terminal', { resume })).ask('Go on.'))).toBe('ABE');
}, 120_000);

test.each([
  ['inside', 'Short.'],
  ['the start of', 'long '.repeat(12_000)],
])(
  "a prompt that is rewound from %s a fork's tail stays gone",
  async (_, reply) => {
    const start = (resume) => project.start('terminal', { plugin: false, resume });
    let session = await begin('terminal', { plugin: false });
    project.model.queue([say(`${reply} That is all.`)]);
    await session.prompt('Tell me.', 'That is all.');
    await session.ask('WORD-C');
    const fork = await forkBy('fold', await close(session));
    const undone = await start(await forkBy('unfold', fork));
    expect(promptsIn(await undone.ask('Go on.'))).toBe('ABC');
    session = await start(fork);
    await rewind(session, 'WORD-C');
    await session.ask('WORD-E');
    await session.close();
    const unfolded = await forkBy('unfold', fork);
    for (const resume of [fork, unfolded]) {
      const request = await (await start(resume)).ask('Go on.');
      const text = textSent(request);
      expect(promptsIn(request)).toBe('ABE');
      expect([count(text, 'OS Version'), count(text, 'The tidy skill, as listed')]).toEqual([1, 1]);
      expect(text.includes('page0 line1 ')).toBe(resume === unfolded);
    }
  },
  120_000,
);

test.each(['Summarize up to here', 'Summarize from here'])(
  'a fold after "%s" has every prompt but the rewound one',
  async (choice) => {
    const session = await begin('terminal', { args: ['--model', 'claude-opus-4-6'] });
    await session.ask('WORD-C');
    await session.ask('WORD-D');
    await rewind(session, 'WORD-D');
    await rewind(session, 'WORD-B', choice);
    await session.ask('WORD-E', ...project.reading(8));
    await session.command('/compact');
    expect(promptsIn(await session.ask('Go on.'))).toBe('ABCE');
  },
  120_000,
);

test.each(['in place', 'to a fork'])(
  '--fork-session after a fold %s keeps the log, and the way back to its originals',
  async (route) => {
    let session = await begin('pipe');
    await session.ask('WORD-C');
    if (route === 'in place') await session.command('/compact');
    const id = await close(session);
    const source = route === 'in place' ? id : await forkBy('fold', id);
    session = await project.start('pipe', { resume: source, args: ['--fork-session'] });
    await session.ask('WORD-D', ...project.reading(8));
    const refusal = await project.winnow(['unfold', session.id(), '--allow-running']);
    expect(refusal).toMatchObject({ code: 3, stderr: expect.stringContaining(`winnow unfold ${source}`) });

    await session.command('/compact');
    const request = await session.ask('Go on.');
    expect(promptsIn(request)).toBe('ABCD');
    expect(textSent(request)).toMatch(/Sweep twice\.[^]*whole sentences|whole sentences[^]*Sweep twice\./);
    const { stdout } = await project.winnow(['search', session.id(), 'page0 line17 ']);
    expect(stdout).toContain('result of Read pages/0.txt');
  },
  120_000,
);
