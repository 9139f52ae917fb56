// `winnow plugin`, against the client's own plugin commands.
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { CLIENT } from './harness.js';
import { DIST, eachWithProject, MANAGED, MODES } from './plugin-support.js';

let project;
eachWithProject((made) => (project = made));

const settings = () => JSON.parse(fs.readFileSync(join(project.config, 'settings.json'), 'utf8'));
const plugin = (...args) => project.winnow(['plugin', ...args]);
const problems = async (env) =>
  JSON.parse((await project.winnow(['plugin', 'status', '--json'], env)).stdout).problems;

/** Installs from a copy of the package, which a test may change. */
function installFrom(folder) {
  const options = { env: project.clientEnv(project.mock.url), cwd: project.project, encoding: 'utf8' };
  return execFileSync(process.execPath, [join(folder, 'winnow.cjs'), 'plugin', 'install'], options);
}

test('the only claude on the PATH is the client from npm', () => {
  const found = project.env.PATH.split(delimiter).map((folder) => join(folder, 'claude'));
  expect(found.filter(fs.existsSync).map((path) => fs.realpathSync(path))).toEqual([fs.realpathSync(CLIENT)]);
});

test('the folder that path prints passes validation, and path changes nothing', async () => {
  const folder = (await plugin('path')).stdout.trim();
  expect(folder).toBe(fs.realpathSync(DIST));
  expect(fs.readdirSync(project.config)).toEqual(['projects']);
  const { code, stdout } = await project.claude(['plugin', 'validate', folder], project.mock.url);
  expect(stdout).toMatch(/session\.compact[^]*Validation passed\n/);
  expect(code).toBe(0);
});

test('install says what will happen and how to turn it off, and uninstall leaves the other settings', async () => {
  project.writeSettings({ cleanupPeriodDays: 90 });
  const { code, stdout } = await plugin('install');
  expect(stdout).toMatch(
    /is installed[^]*\/compact[^]*saves\smoney[^]*--fold off[^]*winnow plugin uninstall/,
  );
  expect(stdout.split('\n').length).toBeLessThan(14);
  expect(code).toBe(0);
  expect(await plugin('status')).toMatchObject({ code: 0, stdout: expect.stringMatching(/nothing stands/) });

  await plugin('install', '--fold', 'cold');
  await plugin('install');
  expect(JSON.parse((await plugin('status', '--json')).stdout)).toMatchObject({ fold: 'cold', problems: [] });

  expect((await plugin('uninstall')).stdout).toMatch(/is removed/);
  expect(JSON.stringify(settings())).not.toMatch(/winnow/);
  expect(settings().cleanupPeriodDays).toBe(90);
  expect(await plugin('uninstall')).toMatchObject({ code: 0, stdout: 'The plugin was not installed.\n' });
});

test('where winnow is not on the PATH, install gives a command that works', async () => {
  const { PATH } = process.env;
  const { stdout } = await project.winnow(['plugin', 'install', '--fold', 'off'], { PATH });
  expect(stdout).not.toContain('--fold off');
  const env = project.clientEnv(project.mock.url, { PATH });
  expect(execSync(/node .* plugin uninstall/.exec(stdout)[0], { env, encoding: 'utf8' })).toMatch(
    /is removed/,
  );
});

test("the set-up is changed only by the client's plugin commands, and status changes none of it", async () => {
  const calls = join(project.root, 'calls');
  const standIn = `#!/bin/sh\necho "$1 $2" >> ${calls}\n[ "$1" = plugin ] && echo '[]' || echo 2.1.358\n`;
  fs.writeFileSync(join(project.root, 'bin/claude'), standIn, { mode: 0o755 });
  await plugin('status');
  expect(fs.readFileSync(calls, 'utf8')).toBe('--version \nplugin list\n');
  await plugin('install');
  await plugin('uninstall');
  expect(fs.readFileSync(calls, 'utf8')).toMatch(/^(?:(?:--version |plugin \w+)\n)+$/);
  expect(fs.readdirSync(project.config)).toEqual(['projects']);
  expect(fs.readdirSync(project.env.HOME)).toEqual([]);
});

test('status names each thing that would stop the plugin', async () => {
  expect(await plugin('status')).toMatchObject({ code: 1, stdout: expect.stringMatching(/not installed/) });
  await plugin('install');
  const installed = settings();
  for (const [change, named] of [
    [{ disableAllHooks: true }, /^disableAllHooks is true in .*settings\.json/],
    [{ autoCompactEnabled: false }, /^autoCompactEnabled is false .* only \/compact folds/],
    [{ env: { DISABLE_COMPACT: '1' } }, /^DISABLE_COMPACT is set in .*settings\.json/],
    [{ enabledPlugins: { 'winnow@winnow': false } }, /is disabled/],
  ]) {
    project.writeSettings({ ...installed, ...change });
    expect(await problems()).toEqual([expect.stringMatching(named)]);
  }
  await plugin('install');
  expect(await problems()).toEqual([]);
  expect(await problems({ DISABLE_AUTO_COMPACT: '1' })).toEqual([
    expect.stringMatching(/^DISABLE_AUTO_COMPACT/),
  ]);
  expect(await problems({ PATH: project.root })).toEqual([expect.stringMatching(/no claude on the PATH/)]);

  await (await project.start('print', { plugin: false, args: MANAGED })).ask('Hello');
  expect(await problems()).toEqual([expect.stringMatching(/organisation's settings.*\/winnow-fold/)]);
  await (await project.start('print', { plugin: false })).ask('Hello');
  expect(await problems()).toEqual([]);

  fs.writeFileSync(join(project.config, 'remote-settings.json'), MANAGED[1]);
  expect(await problems()).toEqual([expect.stringMatching(/^Managed settings .*remote-settings/)]);
});

test('status names a package that has moved or lost a file, and install mends the first', async () => {
  const folder = project.copyOfPlugin('old');
  installFrom(folder);
  expect(await problems()).toEqual([expect.stringMatching(/another copy of winnow/)]);
  fs.rmSync(join(folder, 'plugin-helper.cjs'));
  expect(await problems()).toEqual([expect.stringMatching(/plugin-helper\.cjs is missing/)]);
  fs.rmSync(folder, { recursive: true });
  expect(await problems()).toEqual([expect.stringMatching(/cannot load the plugin/)]);
  await plugin('install');
  expect(await problems()).toEqual([]);
});

describe.each(MODES)('in %s mode', (mode) => {
  test('the installed plugin folds, and after an upgrade of the package its new code does', async () => {
    const folder = project.copyOfPlugin('a package');
    installFrom(folder);
    fs.rmSync(folder, { recursive: true });
    project.copyOfPlugin('a package');
    for (const [file, from, to] of [
      ['.claude-plugin/plugin.json', /"version": "[^"]*"/, '"version": "99.0.0"'],
      ['hooks/mod.js', /as you asked/g, 'in the new version'],
    ]) {
      fs.writeFileSync(join(folder, file), fs.readFileSync(join(folder, file), 'utf8').replace(from, to));
    }
    const session = await project.start(mode, { plugin: false });
    await session.ask('Read the manual', ...project.reading(12));
    await session.command('/compact');
    await session.shows(/Folded .* in the new version/);
    expect(project.summaries()).toBe(0);
  });

  test('installing and removing the plugin leaves the thinking valid and the cache warm', async () => {
    let id;
    const resumed = async () => {
      const session = await project.start(mode, { plugin: false, resume: id });
      const request = await session.ask('Read on', ...project.reading(1));
      id = session.id();
      await session.close();
      return request;
    };
    const first = await resumed();
    installFrom(project.copyOfPlugin());
    const withPlugin = await resumed();
    await plugin('uninstall');
    const without = await resumed();
    for (const [{ body, usage }, thinking] of [
      [withPlugin, 2],
      [without, 4],
    ]) {
      expect([body.tools, body.system]).toEqual([first.body.tools, first.body.system]);
      expect(JSON.stringify(body.messages).match(/"signature"/g)).toHaveLength(thinking);
      expect(usage.cache_creation_input_tokens).toBeLessThan(500);
    }
  });
});
