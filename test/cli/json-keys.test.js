// docs/json.md has a section for each command, which has to name every key that the command prints.
import fs from 'node:fs';
import { join } from 'node:path';
import { FIXTURES, ROOT, scratch } from '../support/cli.js';

const page = fs.readFileSync(join(ROOT, 'docs/json.md'), 'utf8');
const COMMANDS = JSON.parse(fs.readFileSync(join(ROOT, 'lib/cli/commands.json'), 'utf8'));

/** The keys under these are data: policies, skills, or whatever a tool takes. */
const KEYED_BY_DATA = ['bySession.netUsd', 'call.input', 'settings.skillOverrides'];

function keysOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, path));
  if (value === null || typeof value !== 'object') return [];
  if (KEYED_BY_DATA.some((end) => path.endsWith(`.${end}`))) return [];
  return Object.entries(value).flatMap(([key, inner]) => [key, ...keysOf(inner, `${path}.${key}`)]);
}

const anchorOf = (heading) => heading.toLowerCase().replaceAll("'", '').replaceAll(' ', '-');

/** The names in code in a section, and in the shared sections that it links to. */
function documented(heading) {
  const sections = new Map(page.split(/^## /m).map((section) => [anchorOf(section.split('\n')[0]), section]));
  const own = sections.get(heading) ?? '';
  const shared = [...own.matchAll(/\]\(#([\w-]+)\)/g)]
    .filter(([, anchor]) => !COMMANDS.includes(anchor))
    .map(([, anchor]) => sections.get(anchor));
  const spans = [own, ...shared].join().match(/`[^`]+`/g) ?? [];
  return new Set(spans.flatMap((span) => span.match(/\w+/g) ?? []));
}

const home = scratch();
fs.cpSync(join(FIXTURES, '-home-dev-shop'), home.project, { recursive: true });
const LONG = 'a06285a7';
const path = join(
  home.project,
  fs.readdirSync(home.project).find((name) => name.startsWith(LONG)),
);

/** With nothing on the PATH, `plugin` finds no client. */
const json = (args, input) =>
  JSON.parse(home.run([...args, '--json'], { PATH: home.root }, { input }).stdout);

let folded, pruned;
beforeAll(() => {
  folded = json(['fold', LONG]);
  pruned = json(['prune', LONG, '--explain']);
});

function recovered() {
  const { id, path } = folded.fork;
  const [range] = /r[\da-f]{9}\.\.r[\da-f]{9}/.exec(fs.readFileSync(path, 'utf8'));
  const [call] = json(['search', id, 'npm', '--kind', 'call']).matches;
  return [
    json(['recover', id, range]),
    json(['recover', id, call.pointer]),
    json(['recover', pruned.fork.id, pruned.stripped[0].pointer]),
  ];
}

const OUTPUTS = {
  replay: () => [json(['replay', FIXTURES, '--all', '--explain'])],
  sessions: () => [json(['sessions'])],
  inspect: () => [json(['inspect', LONG])],
  fold: () => [folded, json(['fold', '2e737bb9', '--if-pays', '--out', join(home.root, 'fold.jsonl')])],
  prune: () => [pruned, json(['prune', LONG, '--free', '20%', '--out', join(home.root, 'prune.jsonl')])],
  unfold: () => [json(['unfold', folded.fork.id])],
  search: () => [json(['search', folded.fork.id, 'npm'])],
  recover: recovered,
  forks: () => [json(['forks', '--clean', '--dry-run'])],
  plugin: () => [json(['plugin', 'status']), json(['plugin', 'path'])],
  statusline: () => [json(['statusline'], JSON.stringify({ transcript_path: path }))],
  savings: () => [json(['savings'])],
  breakeven: () => [json(['breakeven', '--S', '40k', '--D', '20k', '--turns', '30'])],
  threshold: () => [json(['threshold', '--compression', '4'])],
};

test('every command but the filter, which has no JSON, is checked', () => {
  expect([...Object.keys(OUTPUTS), 'filter'].sort()).toEqual([...COMMANDS].sort());
});

test.each(Object.keys(OUTPUTS))('the page names every key of %s', (command) => {
  const keys = new Set(keysOf(OUTPUTS[command]()));
  expect(keys.size).toBeGreaterThan(2);
  const known = documented(command);
  expect([...keys].filter((key) => !known.has(key))).toEqual([]);
});
