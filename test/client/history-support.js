// Going back in a conversation, in the client's terminal.
import { textSent } from './plugin-support.js';
import { until } from './terminal.js';

/** The letters of the prompts WORD-A, WORD-B and so on that a request holds. */
export const promptsIn = (request) => [...new Set(textSent(request).match(/(?<=WORD-)\w/g))].sort().join('');

/** Moves through a menu until its mark stands on the entry, and takes that. */
async function choose(session, key, entry) {
  const marked = async () => (await session.screen()).match(/(?<=^ +❯ ).*/gm)?.at(-1);
  for (let mark = await until(marked, session.screen); !mark.includes(entry); mark = await marked()) {
    await session.press(key);
    await until(async () => ![mark, undefined].includes(await marked()), session.screen);
  }
  await session.press('Enter');
}

export async function rewind(session, prompt, choice = 'Restore conversation') {
  await session.enter('/rewind');
  await choose(session, 'Up', prompt);
  await session.shows('Never mind');
  await choose(session, 'Down', choice);
  // The client offers the prompt again, unless that stays in the conversation.
  const isOffered = !choice.includes('up to');
  await session.shows(isOffered ? new RegExp(`─\\n❯\\s${prompt}`) : /Conversation summarized|Summarized/);
  if (isOffered) await session.press('C-u');
  await session.shows(/─\n❯(?!\sWORD)[^\n]*\n─+\n[^─]*$/);
}
