// Results go to stdout, and everything else to stderr.

import { fstatSync, writeFileSync } from 'node:fs';
import { codeOf, Failure, messageOf } from '../base/errors.ts';
import { json, plain } from '../report/format.ts';

const cannotWrite = (error: unknown): Failure =>
  new Failure(`the output could not be written: ${messageOf(error)}`);

/** Resolves if stdout stops taking what we write. A reader that has seen enough, such as `head`, is no failure. */
export const outputFailure = (): Promise<Failure> =>
  new Promise((resolve) => {
    process.stdout.on('error', (error) => codeOf(error) === 'EPIPE' || resolve(cannotWrite(error)));
  });

export function write(text: string): void {
  const { fd } = process.stdout;
  if (!fstatSync(fd).isFile()) return void process.stdout.write(text);
  try {
    // The stream would not notice a disk that fills up part of the way through.
    writeFileSync(fd, text);
  } catch (error) {
    throw cannotWrite(error);
  }
}

/** Whether stdout and stderr go to one place, as a model's shell tool has them. After `|` or `>` they do not. */
export function isCapturedWhole(): boolean {
  const [out, err] = [fstatSync(process.stdout.fd), fstatSync(process.stderr.fd)];
  return out.ino !== 0 && out.ino === err.ino && out.dev === err.dev;
}

export const print = (text: string): void => write(`${text}\n`);

export const warn = (message: string): void => void process.stderr.write(`winnow: ${plain(message)}\n`);

export const report = (asJson: boolean, data: unknown, render: () => string): void =>
  print(asJson ? json(data) : render());
