// Results go to stdout, and everything else to stderr.

import { json, plain } from '../report/format.ts';

export const print = (text: string): void => void process.stdout.write(`${text}\n`);

export const warn = (message: string): void => void process.stderr.write(`winnow: ${plain(message)}\n`);

export const report = (asJson: boolean, data: unknown, render: () => string): void =>
  print(asJson ? json(data) : render());

const MAX_WARNINGS = 50;

export function warnAll(messages: readonly string[]): void {
  for (const message of messages.slice(0, MAX_WARNINGS)) warn(message);
  if (messages.length > MAX_WARNINGS) warn(`and ${messages.length - MAX_WARNINGS} more warnings`);
}
