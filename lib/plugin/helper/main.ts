// The helper: the process that the mod starts. It reads one question from stdin, and writes the answer to stdout.

import { text } from 'node:stream/consumers';
import { EXIT, messageOf } from '../../base/errors.ts';
import { ownProcess } from '../../base/runtime.ts';
import type { Question } from '../protocol.ts';
import { foldInPlace } from './fold.ts';
import { isHeir } from './heir.ts';
import { figuresOf } from './thread.ts';

function answerTo(question: Question): unknown {
  switch (question.ask) {
    case 'fold':
      return foldInPlace(question);
    case 'figures':
      return figuresOf(question.sessionPath);
    case 'heir':
      return isHeir(question);
  }
}

async function main(): Promise<void> {
  ownProcess();
  const question = JSON.parse(await text(process.stdin)) as Question;
  process.stdout.write(JSON.stringify(await answerTo(question)));
}

main().catch((error) => {
  process.stderr.write(`winnow: ${messageOf(error)}\n`);
  process.exitCode = EXIT.failed;
});
