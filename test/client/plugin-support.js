// What the plugin's suites share: a project with a scripted model, and one way to talk to the client in either mode.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LOG_OPENING } from '../../lib/engine/pointer.ts';
import { startMock } from '../mock-api/index.js';
import { createSandbox } from './harness.js';
import { bash, createModel, isCompaction, read, say, think } from './model.js';
import { openPipe } from './pipe.js';
import { openTerminal, until } from './terminal.js';

export const DIST = join(dirname(fileURLToPath(import.meta.url)), '../../dist');
export const MODES = ['print', 'terminal'];
/** For what needs the client to keep running between prompts. */
export const LIVE_MODES = ['pipe', 'terminal'];
export const MANAGED = ['--managed-settings', '{"permissions":{"deny":["WebFetch"]}}'];
export const HOUR_MS = 3_600_000;

/** About 7,000 tokens that nothing else holds. */
export const pageText = (page) =>
  Array.from({ length: 300 }, (_, line) => `page${page} line${line} of the manual, kept for the record`).join(
    '\n',
  );

const PAGES = 60;

export async function createProject(files = {}) {
  const pages = Array.from({ length: PAGES }, (_, page) => [`pages/${page}.txt`, pageText(page)]);
  const sandbox = createSandbox({ ...Object.fromEntries(pages), ...files });
  const model = createModel();
  let skippedMs = 0;
  const mock = await startMock({ reply: model.reply, now: () => Date.now() + skippedMs });
  const open = [];
  let nextPage = 0;
  let replies = 0;

  const sent = () => mock.api.requests.filter(({ body }) => body?.tools?.length > 0);
  const isSubagents = ({ headers }) => 'x-claude-code-agent-id' in headers;

  /** A session in print mode is one run of the client for each line. */
  function printSession({ args, env, resume }) {
    let id = resume;
    const shown = [];
    async function enter(line) {
      const stream = ['--output-format', 'stream-json', '--verbose', ...(id ? ['--resume', id] : [])];
      const { stdout, stderr, code } = await sandbox.claude(['-p', line, ...stream, ...args], mock.url, env);
      if (code !== 0) throw new Error(`exit ${code}: ${stderr}${stdout.slice(-2000)}`);
      const events = stdout.trim().split('\n').map(JSON.parse);
      id = events.at(-1).session_id;
      shown.push(...events.filter(({ subtype }) => subtype === 'ui_log').map(({ text }) => text));
    }
    const screen = async () => shown.join('\n');
    const shows = async (pattern) => (expect(await screen()).toMatch(pattern), screen());
    return { id: () => id, screen, shows, prompt: enter, command: enter, close() {} };
  }

  /** Print mode in one process, which takes prompts as they come. */
  function pipeSession({ args, env, resume }) {
    const pipe = openPipe(sandbox, {
      url: mock.url,
      args: [...args, ...(resume ? ['--resume', resume] : [])],
      env,
    });
    open.push(pipe);
    const prompt = (line) => pipe.enter(line).then(pipe.idle);
    return { ...pipe, id: pipe.sessionId, prompt, command: prompt };
  }

  async function terminalSession({ args, env, resume }) {
    const terminal = await openTerminal(sandbox, {
      url: mock.url,
      args: [...args, ...(resume ? ['--resume', resume] : [])],
      env,
    });
    open.push(terminal);
    return {
      ...terminal,
      id: terminal.sessionId,
      async prompt(line, reply) {
        await terminal.enter(line);
        await terminal.shows(reply);
        await terminal.idle();
        if (env?.CLAUDE_CODE_SKIP_PROMPT_HISTORY) return;
        await until(() => project.transcript(terminal.sessionId()).includes(reply), terminal.screen);
      },
      /** Waits until the command's output is in the transcript. */
      async command(line) {
        const outputs = () => project.transcript(terminal.sessionId()).split('<local-command-std').length;
        const before = outputs();
        await terminal.enter(line);
        await until(() => outputs() > before, terminal.screen);
        await terminal.idle();
      },
    };
  }

  const project = {
    ...sandbox,
    model,
    mock,
    requests: () => sent().filter((request) => !isSubagents(request) && !isCompaction(request.body)),
    subagentRequests: () => sent().filter((request) => isSubagents(request) && !isCompaction(request.body)),
    summaries: () => sent().filter(({ body }) => isCompaction(body)).length,
    rejections: () => mock.api.rejections.map(({ error }) => error),
    transcript: (id) =>
      fs.existsSync(sandbox.transcriptPath(id)) ? fs.readFileSync(sandbox.transcriptPath(id), 'utf8') : '',
    boundaries: (id) => sandbox.records(id).filter(({ subtype }) => subtype === 'compact_boundary').length,
    /** winnow, with the environment that the client needs when winnow starts it. */
    winnow: (args, env) => sandbox.winnow(args, sandbox.clientEnv(mock.url, env)),

    /** Turns that each think, and read a page that has not been read yet. */
    reading: (count) =>
      Array.from({ length: count }, () => [
        think(`Page ${nextPage} is next.`),
        read(join(sandbox.project, `pages/${nextPage++ % PAGES}.txt`)),
      ]),

    /** `plugin` is the folder for --plugin-dir, or false. */
    async start(
      mode,
      { plugin = DIST, args = [], env, resume, allowed = ['Read', 'Agent', 'Skill', 'Bash(echo:*)'] } = {},
    ) {
      const all = ['--permission-mode', 'default', '--allowedTools', allowed.join(), ...args];
      if (plugin) all.push('--plugin-dir', plugin === DIST ? project.copyOfPlugin() : plugin);
      const session = await { print: printSession, pipe: pipeSession, terminal: terminalSession }[mode]({
        args: all,
        env,
        resume,
      });
      return {
        ...session,
        /** Enters a prompt, which the model answers with these turns and a last reply. Gives the first request. */
        async ask(line, ...turns) {
          const reply = `That was answer ${++replies}.`;
          const first = project.requests().length;
          model.queue(...turns, [think('All done.'), say(reply)]);
          await session.prompt(line, reply);
          return project.requests()[first];
        },
      };
    },

    /** The terminal writes into the folder that it loads, and some tests damage it. */
    copyOfPlugin(name = 'plugin') {
      const folder = join(sandbox.root, name);
      if (!fs.existsSync(folder)) fs.cpSync(DIST, folder, { recursive: true });
      return folder;
    },

    /** Lets time pass for a session that is not open: the mock's clock goes on, and the transcript's go back. */
    wait(id, ms) {
      skippedMs += ms;
      const folder = join(sandbox.transcripts, id, 'subagents');
      const others = fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => join(folder, name)) : [];
      for (const path of [sandbox.transcriptPath(id), ...others]) {
        const aged = fs
          .readFileSync(path, 'utf8')
          .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) - ms).toISOString());
        fs.writeFileSync(path, aged);
      }
    },

    writeSettings: (settings) =>
      fs.writeFileSync(join(sandbox.config, 'settings.json'), JSON.stringify(settings)),

    chooseFold: (fold) => project.writeSettings({ pluginConfigs: { winnow: { options: { fold } } } }),

    async remove() {
      await Promise.all(open.map((terminal) => terminal.close()));
      await mock.close();
      sandbox.remove();
    },
  };
  return project;
}

/** Gives each test of a file a project of its own, and fails the test if the mock rejected anything. */
export function eachWithProject(use, files) {
  let project;
  beforeEach(async () => use((project = await createProject(files))));
  afterEach(async () => {
    const rejections = project.rejections();
    await project.remove();
    expect(rejections).toEqual([]);
  });
}

export const textSent = ({ body }) => JSON.stringify(body.messages);

export const count = (text, part) => text.split(part).length - 1;

export const tokensSent = ({ usage }) =>
  usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;

/** The result of the newest call in a request. */
export const lastResult = ({ body }) =>
  body.messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .findLast(({ type }) => type === 'tool_result');

/** The client compacts at 117,000 tokens, which is about fourteen pages. */
export const SMALL_WINDOW = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '150000' };

export const isFolded = (request) => textSent(request).includes(LOG_OPENING);

export const foldLines = async (session) => (await session.screen()).match(/Folded .*/g) ?? [];

/** A call that lasts until `release` is called. */
export function heldCall(project, name) {
  const [started, released] = ['started', 'released'].map((state) =>
    join(project.project, `${name}-${state}`),
  );
  return {
    call: bash(`touch ${started}; until [ -e ${released} ]; do sleep 0.05; done`),
    started: () => until(() => fs.existsSync(started)),
    release: () => fs.writeFileSync(released, ''),
  };
}
