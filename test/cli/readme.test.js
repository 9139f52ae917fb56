import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { FIXTURES, ROOT, scratch, WINNOW } from '../support/cli.js';

const readme = fs.readFileSync(join(ROOT, 'README.md'), 'utf8');
const linesIn = (language) =>
  [...readme.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].flatMap(([, block]) =>
    block.trimEnd().split('\n'),
  );

test('the output in the README is what the demo prints', () => {
  const shown = linesIn('text').filter((line) => line !== '…');
  expect(shown.length).toBeGreaterThan(10);
  expect(scratch().run(['replay', FIXTURES]).stdout.split('\n')).toEqual(expect.arrayContaining(shown));
});

test('its npm commands exist', () => {
  const { scripts } = JSON.parse(fs.readFileSync(join(ROOT, 'package.json')));
  const named = linesIn('sh').flatMap((line) => /^npm (?:run )?(\w+) +#/.exec(line)?.[1] ?? []);
  expect(named.filter((name) => scripts[name])).toEqual(['demo', 'test']);
});

test.each(linesIn('sh').filter((line) => /\bwinnow /.test(line)))('%s', (line) => {
  const { root, project, env } = scratch();
  fs.cpSync(join(FIXTURES, '-home-dev-shop'), project, { recursive: true });
  // The PATH holds only these, so the client here is a stand-in.
  const bin = join(root, 'bin');
  fs.mkdirSync(bin);
  fs.writeFileSync(join(bin, 'winnow'), `#!/bin/sh\nexec "${process.execPath}" "${WINNOW}" "$@"\n`, {
    mode: 0o755,
  });
  fs.writeFileSync(join(bin, 'claude'), '#!/bin/sh\necho "$ANTHROPIC_BASE_URL"\n', { mode: 0o755 });
  const command = line.replace('winnow filter', '$& --upstream http://127.0.0.1:9');
  const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', command], {
    cwd: root,
    env: { ...env, PATH: bin },
    encoding: 'utf8',
  });
  expect({ status, stderr }).toMatchObject({ status: 0 });
  expect(stdout).not.toBe('');
});

test('every relative link in the manual leads to a file', () => {
  const pages = [
    'README.md',
    ...fs
      .readdirSync(join(ROOT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const targets = pages.flatMap((page) =>
    [...fs.readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\(([^#):]+)[#)]/g)].map(([, link]) =>
      join(ROOT, dirname(page), link),
    ),
  );
  expect(targets.length).toBeGreaterThan(10);
  expect(targets.filter((path) => !fs.existsSync(path))).toEqual([]);
});
