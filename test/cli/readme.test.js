import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { FIXTURES, ROOT, scratch, WINNOW } from '../support/cli.js';

const read = (path) => fs.readFileSync(join(ROOT, path), 'utf8');
const readme = read('README.md');
const { scripts } = JSON.parse(read('package.json'));
const blocksIn = (language) =>
  [...readme.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(([, block]) => block);
const commands = blocksIn('sh').flatMap((block) => block.trimEnd().split('\n'));

const listing = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

describe('the demo', () => {
  const { root, env } = scratch();
  const files = () => [listing(root), listing(FIXTURES), fs.readdirSync(ROOT)];
  let before, demo;
  beforeAll(() => {
    before = files();
    // Its first step is the build, which other tests are using.
    const [, script] = /^npm run --silent setup && node (\S+)$/.exec(scripts.demo);
    const options = { cwd: ROOT, env: { ...env, TMPDIR: root }, encoding: 'utf8' };
    demo = spawnSync(process.execPath, [script], options);
  });

  test('prints the output in the README, in that order', () => {
    expect([demo.status, demo.stderr]).toEqual([0, '']);
    const pieces = blocksIn('text').flatMap((block) => block.split('…\n'));
    expect(pieces.length).toBeGreaterThan(2);
    let rest = demo.stdout;
    for (const piece of pieces) {
      expect(rest).toContain(piece);
      rest = rest.slice(rest.indexOf(piece) + piece.length);
    }
  });

  test('leaves nothing in the home, the temporary folder or the clone', () => {
    expect(files()).toEqual(before);
  });
});

test("the README's npm commands exist", () => {
  const named = commands.flatMap((line) => /^npm (?:run )?(\w+)/.exec(line)?.[1] ?? []);
  expect(named).toEqual(['demo', 'test', 'setup']);
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
});

test('its other commands run, one after the other', () => {
  const { root, project, env } = scratch();
  fs.cpSync(join(FIXTURES, '-home-dev-shop'), project, { recursive: true });
  fs.symlinkSync(dirname(WINNOW), join(root, 'dist'));
  // The PATH holds only these, so the client here is a stand-in.
  const bin = join(root, 'bin');
  fs.mkdirSync(bin);
  fs.symlinkSync(process.execPath, join(bin, 'node'));
  const programs = {
    winnow: `exec node "${WINNOW}" "$@"`,
    claude: `[ "$1" = plugin ] && echo '[{"id":"winnow@winnow","enabled":true}]' || echo 2.1.358`,
  };
  for (const [name, code] of Object.entries(programs))
    fs.writeFileSync(join(bin, name), `#!/bin/sh\n${code}\n`, { mode: 0o755 });

  const lines = commands.filter((line) => !line.startsWith('npm '));
  expect(lines.length).toBeGreaterThan(5);
  for (const line of lines) {
    const options = { cwd: root, env: { ...env, PATH: bin }, encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', line], options);
    expect({ line, status, stdout, stderr }).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/\w/),
    });
  }
});

describe('the manual', () => {
  const docs = fs
    .readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchorsIn = (page) => [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));

  test('has each of its pages in the README', () => {
    expect(docs.filter((page) => !readme.includes(`](${page})`))).toEqual([]);
  });

  test.each(['README.md', 'CHANGELOG.md', ...docs])('has no broken link in %s', (page) => {
    const broken = [...read(page).matchAll(/\]\(([^#):]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !fs.existsSync(join(ROOT, target)) || (anchor && !anchorsIn(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
