// The real transcripts that WINNOW_CORPUS names, and how to resume them.
import fs from 'node:fs';
import { join } from 'node:path';
import { sessionsIn } from '../../lib/transcript/locate.ts';

export const CORPUS = process.env.WINNOW_CORPUS;
const folders = CORPUS ? fs.readdirSync(CORPUS).map((name) => join(CORPUS, name)) : [];
export const PATHS = sessionsIn(folders)
  .map(({ path }) => path)
  .sort();

/** A session that was near the usual limit needs the long window, or the client sends nothing. */
const LONG_WINDOW_FROM_TOKENS = 150_000;

export function optionsFor({ turns }) {
  const usage = turns.findLast(({ request }) => request)?.request.usage;
  const long = usage && usage.input + usage.read + usage.write5m + usage.write1h > LONG_WINDOW_FROM_TOKENS;
  // On any model but its own, the client would leave out a session's thinking by itself.
  const { model } = turns.at(-1);
  return { model: model && model + (long ? '[1m]' : ''), env: { DISABLE_AUTO_COMPACT: '1' } };
}

/** Relabels a transcript as that of a model that binds thinking. */
export const AS_BINDING = (text) => text.replace(/"model":"claude-[^"]*"/g, '"model":"claude-opus-5-6"');
