// The helper: the process that the mod starts. It reads one question from stdin, and writes the answer to stdout.

import { text } from 'node:stream/consumers';
import { EXIT, messageOf } from '../../base/errors.ts';
import { ownProcess } from '../../base/runtime.ts';
import type { Question } from '../protocol.ts';
import { foldInPlace } from './fold.ts';
import { figuresOf } from './thread.ts';

async function main(): Promise<void> {
  ownProcess();
  const question = JSON.parse(await text(process.stdin)) as Question;
  const answer = question.ask === 'fold' ? await foldInPlace(question) : figuresOf(question.sessionPath);
  process.stdout.write(JSON.stringify(answer));
}

main().catch((error) => {
  process.stderr.write(`winnow: ${messageOf(error)}\n`);
  process.exitCode = EXIT.failed;
});
