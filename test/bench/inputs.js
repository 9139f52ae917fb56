// Grows a folder of transcripts into the benchmark's inputs. Each is made once and kept in the work folder.
import fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';

const UUID_START = /\b[\da-f]{4}(?=[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12})/g;
const API_ID = /"(msg|req|toolu)_/g;
const SESSION = '0badc0de-0000-4000-8000-000000000001';

export const transcriptsIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => join(folder, name));

/** The same text with ids that no other copy has. */
function withIdsOf(copy, text) {
  const shift = (start) => ((parseInt(start, 16) + copy) % 0x10000).toString(16).padStart(4, '0');
  return text.replace(UUID_START, shift).replace(API_ID, `"$1_${copy}x`);
}

function write(path, text) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
}

export function parsedLines(text) {
  return text.split('\n').flatMap((line) => {
    try {
      return JSON.parse(line);
    } catch {
      return [];
    }
  });
}

function copies(source, target, count) {
  for (const path of transcriptsIn(source)) {
    const text = fs.readFileSync(path, 'utf8');
    for (let copy = 0; copy < count; copy++)
      write(join(target, withIdsOf(copy, relative(source, path))), withIdsOf(copy, text));
  }
}

/** The first records of each main transcript, over and over, as a hundred projects. */
function smallFiles(source, target, count) {
  const heads = mainTexts(source).map(
    (text) =>
      `${text
        .split('\n', 40)
        .filter((line) => line.length < 5000)
        .slice(0, 16)
        .join('\n')}\n`,
  );
  for (let file = 0; file < count; file++) {
    const id = `${file.toString(16).padStart(8, '0')}${SESSION.slice(8)}`;
    write(
      join(target, 'projects', `-home-dev-p${file % 100}`, `${id}.jsonl`),
      withIdsOf(file, heads[file % heads.length]),
    );
  }
}

const mainTexts = (source) =>
  transcriptsIn(source)
    .filter((path) => !basename(path).startsWith('agent-'))
    .map((path) => fs.readFileSync(path, 'utf8'));

/** Sessions joined end to end and never compacted: one context window, which is the hardest case. */
function longSession(source, path, bytes) {
  const texts = mainTexts(source).filter(
    (text) => !/"isCompactSummary"|compact_boundary|"isSidechain":true/.test(text),
  );
  write(path, '');
  let [written, last] = [0, null];
  for (let index = 0; written < bytes; index++) {
    let lines = '';
    for (const record of parsedLines(withIdsOf(index, texts[index % texts.length]))) {
      if (record.type === 'last-prompt' || written + lines.length >= bytes) continue;
      if (record.sessionId) record.sessionId = SESSION;
      if (record.uuid) [record.parentUuid, last] = [last, record.uuid];
      lines += `${JSON.stringify(record)}\n`;
    }
    fs.appendFileSync(path, lines);
    written += Buffer.byteLength(lines);
  }
  // The last usage tells the size of the context, and so far each has told only that of its own session.
  const usage = { input_tokens: 3, cache_read_input_tokens: Math.round(written / 10), output_tokens: 5 };
  const message = {
    id: 'msg_last',
    model: 'claude-opus-4-6',
    content: [{ type: 'text', text: 'Done.' }],
    usage,
  };
  const reply = {
    type: 'assistant',
    uuid: 'last',
    parentUuid: last,
    sessionId: SESSION,
    timestamp: '2026-12-01T00:00:00Z',
    message,
  };
  fs.appendFileSync(path, `${JSON.stringify(reply)}\n`);
}

/** Made from nothing: many small results, a prompt after every fifth, and a cache that never goes cold. */
function manyResults(path, count) {
  const lines = [];
  const add = (type, message, more) => {
    const at = lines.length;
    const timestamp = new Date(Date.UTC(2026, 0, 1) + at * 1000).toISOString();
    lines.push(
      JSON.stringify({
        type,
        uuid: `u${at}`,
        parentUuid: at ? `u${at - 1}` : null,
        sessionId: SESSION,
        timestamp,
        message,
        ...more,
      }),
    );
  };
  for (let index = 0; index < count; index++) {
    if (index % 5 === 0) add('user', { role: 'user', content: 'Go on.' });
    const file = `/src/module${index % 700}.ts`;
    const [name, input] = [
      ['Read', { file_path: file }],
      ['Bash', { command: `grep -n total ${file}` }],
      ['Bash', { command: './run' }],
    ][index % 3];
    const usage = {
      input_tokens: 3,
      cache_creation_input_tokens: 900,
      cache_read_input_tokens: 20_000 + index * 900,
      output_tokens: 50,
    };
    add(
      'assistant',
      {
        id: `msg_${index}`,
        model: 'claude-opus-4-6',
        content: [{ type: 'tool_use', id: `toolu_${index}`, name, input }],
        usage,
      },
      { requestId: `req_${index}` },
    );
    const content = Array.from(
      { length: 50 },
      (_, line) => `${line + 1}\tconst total${index % 900}Of${line} = sum(items, ${index % 11}); // due`,
    ).join('\n');
    add('user', { role: 'user', content: [{ type: 'tool_result', tool_use_id: `toolu_${index}`, content }] });
  }
  write(path, `${lines.join('\n')}\n`);
}

export function makeInputs(source, work) {
  const made = (name, make, file = '') => {
    const [folder, done] = [join(work, name), join(work, `${name}.done`)];
    if (!fs.existsSync(done)) {
      process.stderr.write(`making ${name}\n`);
      make(join(folder, file));
      fs.writeFileSync(done, '');
    }
    return join(folder, file);
  };
  const session = `projects/-home-dev/${SESSION}.jsonl`;
  const long = (megabytes) => () =>
    made(`session-${megabytes}mb`, (path) => longSession(source, path, megabytes * 1e6), session);
  const many = (count) => () => made(`results-${count}`, (path) => manyResults(path, count), session);
  const small = (count) => () => made(`small-${count}`, (folder) => smallFiles(source, folder, count));
  const copied = (count) => () =>
    made(`corpus-x${count}`, (folder) => copies(source, join(folder, 'projects'), count));
  return {
    corpus: copied(1),
    'corpus x3': copied(3),
    'corpus x10': copied(10),
    '1,000 files': small(1000),
    '10,000 files': small(10_000),
    '4 MB session': long(4),
    '100 MB session': long(100),
    '200 MB session': long(200),
    '1 GB session': long(1000),
    '5,000 results': many(5000),
    '50,000 results': many(50_000),
  };
}
