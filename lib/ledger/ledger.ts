// The filter's memory: an append-only file that several proxies can share.

import { appendFileSync, chmodSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure } from '../base/errors.ts';
import { linesOf, withFile } from '../base/lines.ts';
import { Decisions } from './decisions.ts';
import { parseEntry, type Entry } from './entry.ts';

const OPENING = '{"v":';

export class Ledger {
  readonly path: string;
  readonly decisions = new Decisions();
  private bytesRead = 0;
  private endsInNewline = true;
  private unwritten: Entry[] = [];

  /** Reads the file, if there is one. */
  constructor(path: string) {
    this.path = path;
    this.refresh();
  }

  /** Makes the file ready for appending, and owner-only. A mistyped path must not damage some other file. */
  prepare(): void {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (stats && !(stats.isFile() && (!this.decisions.isEmpty || this.opensLikeLedger())))
      throw new Failure(`${this.path} is not a winnow ledger, so nothing will be written to it`);
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    appendFileSync(this.path, '', { mode: 0o600 });
    chmodSync(this.path, 0o600);
  }

  /** Takes in what other proxies have appended. */
  refresh(): void {
    const bytes = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    if (bytes < this.bytesRead) this.bytesRead = 0;
    if (bytes === this.bytesRead) return;
    withFile(this.path, (file) => {
      for (const line of linesOf(file, this.bytesRead)) {
        const entry = parseEntry(this.path, line);
        if (entry) this.decisions.absorb(entry);
        this.endsInNewline = line.ended;
        // An unfinished line may be another proxy in mid-write, so it is read again next time.
        if (line.ended || entry) this.bytesRead += line.bytes.length + (line.ended ? 1 : 0);
      }
    });
  }

  /** One write, so that lines from several proxies never interleave. */
  append(entries: readonly Entry[]): void {
    if (entries.length + this.unwritten.length === 0) return;
    this.refresh();
    const lines = [...this.unwritten, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join('');
    try {
      appendFileSync(this.path, this.endsInNewline ? lines : `\n${lines}`, { mode: 0o600 });
      this.unwritten = [];
    } finally {
      // On a full disk some of the lines may have got there, and those count.
      this.refresh();
    }
  }

  /** For what is so whether or not it can be written. It takes effect at once, and goes out ahead of the next lines. */
  note(entries: readonly Entry[]): void {
    try {
      this.append(entries);
    } catch (error) {
      for (const entry of entries) this.decisions.absorb(entry);
      this.unwritten.push(...entries);
      throw error;
    }
  }

  /** Even the first line may be torn. */
  private opensLikeLedger(): boolean {
    return withFile(this.path, (file) => {
      for (const { bytes } of linesOf(file))
        if (bytes.length > 0) return OPENING.startsWith(bytes.toString('utf8', 0, OPENING.length));
      return true;
    });
  }
}
