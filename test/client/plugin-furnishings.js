// A project with memory files, a skill, an agent, a command and an image, and ways to find them in a request.
import { count, textSent } from './plugin-support.js';

export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';

export const FURNISHINGS = {
  'CLAUDE.md': 'The house rule is to use tabs.',
  'docs/CLAUDE.md': 'The docs rule is to use whole sentences.',
  'docs/intro.txt': 'An introduction.',
  'shot.png': Buffer.from(PIXEL, 'base64'),
  '.claude/skills/tidy/SKILL.md':
    '---\nname: tidy\ndescription: The tidy skill, as listed\n---\nSweep twice.',
  '.claude/agents/scout.md': '---\nname: scout\ndescription: The scout agent, as listed\n---\nScout.',
  '.claude/commands/proofread.md': 'Check every comma in $ARGUMENTS',
};

const SUPPLIED = [
  'The house rule is to use tabs.',
  'The tidy skill, as listed',
  'The scout agent, as listed',
  'CronDelete',
  'OS Version',
];
/** How often a request holds each thing that the client supplies. */
export const supplied = (request) => SUPPLIED.map((part) => count(textSent(request), part));
export const ONCE_EACH = SUPPLIED.map(() => 1);

export const images = (request) => count(textSent(request), '"type":"image"');
