// The filter's memory: an append-only file that several proxies can share, and what it adds up to.

import { appendFileSync, chmodSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure } from '../base/errors.ts';
import { linesOf, withFile } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import type { Result } from '../engine/conversation.ts';
import { conversationKey, isAboutResult, parseEntry, type Entry } from './entry.ts';

/** A line from a slower proxy must not undo a later decision. */
const FINALITY: Partial<Record<Entry['event'], number>> = { defer: 1, keep: 2, drop: 2, cut: 3 };

const receiptKey = ({ event, tool_use_id: id, thinking }: Entry): string => `${event} ${id ?? thinking?.[0]}`;

interface Standing {
  /** Goes up when the conversation's decisions are made void. */
  generation: number;
  bound: boolean;
  paused: boolean;
  bypassed: boolean;
}

type Held<T> = T & { standing: Standing; generation: number };

export class Ledger {
  readonly path: string;
  private readonly results = new Map<string, Held<{ entry: Entry }>>();
  private readonly thinking = new Map<string, Held<object>>();
  private readonly standings = new Map<string, Standing>();
  private readonly unconfirmed = new Set<string>();
  private bytesRead = 0;
  private endsInNewline = true;

  /** Reads the file, if there is one. */
  constructor(path: string) {
    this.path = path;
    this.refresh();
  }

  /** Makes the file ready for appending, and owner-only. */
  prepare(): void {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    if (this.standings.size === 0 && statSync(this.path, { throwIfNoEntry: false })?.size) {
      withFile(this.path, (file) => {
        const [first] = linesOf(file);
        if (/^\W*\{\s*"v"|^\s*$/.test(first!.bytes.toString('utf8', 0, 20))) return;
        throw new Failure(`${this.path} is not a winnow ledger, so nothing will be written to it`);
      });
    }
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
        if (entry) this.absorb(entry);
        this.endsInNewline = line.ended;
        // An unfinished line may be another proxy in mid-write, so it is read again next time.
        if (line.ended || entry) this.bytesRead += line.bytes.length + (line.ended ? 1 : 0);
      }
    });
  }

  /** One write, so that lines from several proxies never interleave. */
  append(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    this.refresh();
    const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
    appendFileSync(this.path, this.endsInNewline ? lines : `\n${lines}`, { mode: 0o600 });
    this.refresh();
  }

  /** The standing decision about a result. The client may trim it on the wire, so its session vouches for it too. */
  decisionOn({ call, output }: Result, session: string | undefined): Entry | undefined {
    const held = this.results.get(call.id);
    if (!held || held.generation !== held.standing.generation || output.form !== 'text') return undefined;
    const { entry } = held;
    return session === undefined || entry.session === session || entry.sha256 === output.sha256
      ? entry
      : undefined;
  }

  /** Whether a decision has yet to be recorded with the id of the request that carried it. */
  awaitsReceipt(entry: Entry): boolean {
    return this.unconfirmed.has(receiptKey(entry));
  }

  tookThinking(id: string): boolean {
    const held = this.thinking.get(id);
    return held !== undefined && held.generation === held.standing.generation;
  }

  standingOf(conversation: Pick<Entry, 'session' | 'agent'>): Readonly<Standing> | undefined {
    return this.standings.get(conversationKey(conversation));
  }

  get isEmpty(): boolean {
    return this.results.size === 0;
  }

  private absorb(entry: Entry): void {
    if (entry.request_id !== undefined) {
      if (this.unconfirmed.delete(receiptKey(entry)) || this.results.has(entry.tool_use_id ?? '')) return;
    } else if (isAboutResult(entry) || entry.event === 'unthink') this.unconfirmed.add(receiptKey(entry));
    const standing = ensure(this.standings, conversationKey(entry), () => ({
      generation: 0,
      bound: false,
      paused: false,
      bypassed: false,
    }));
    const { generation } = standing;
    const { event, tool_use_id: id } = entry;
    if (isAboutResult(entry) && id !== undefined) {
      standing.bound ||= entry.bound === true;
      const held = this.results.get(id);
      const stands = held?.generation === held?.standing.generation && held?.entry.sha256 === entry.sha256;
      if (!held || !stands || FINALITY[event]! > FINALITY[held.entry.event]!) {
        this.results.set(id, { entry, standing, generation });
      }
    } else if (event === 'unthink')
      for (const block of entry.thinking!) this.thinking.set(block, { standing, generation });
    else if (event === 'pause' || event === 'resume') standing.paused = event === 'pause';
    else if (event === 'reset' || event === 'bypass') {
      standing.generation++;
      standing.bound = false;
      standing.bypassed ||= event === 'bypass';
    }
  }
}
