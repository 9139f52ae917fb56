// Keeps what was worked out from each transcript, so that one which has not changed is not read again.
// Nothing that goes wrong here may cost more than time.

import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { cacheFolder } from '../base/paths.ts';
import type { FilterActions } from '../ledger/actions.ts';
import { digestFor, type LedgerUse } from '../ledger/relevance.ts';
import type { Found } from '../transcript/locate.ts';
import { DamagedCache, entryOf, Shard } from './shard.ts';

/** Filled in by the build, with a hash of all the bundles. Code that was not built keeps no cache. */
declare const BUILD_HASH: string | undefined;

/** One file for all would be written anew whenever a session grew, and one for each transcript is slow to open. */
const SHARDS = 64;
/** Enough for each command, and a few what-ifs. */
const SETTINGS_PER_FILE = 6;
const DRAFT_NAME = /^rows-\d\d\.bin\.\d+-[\da-z]*\.tmp$/;
const DRAFT_LIFE_MS = 10 * 60_000;

/** Gives one of an entry's sections. Past the first, it can throw `DamagedCache`. */
export type Sections = (place: number) => Uint8Array;

/**
 * A file's times move in ticks, so a second write within the tick of the last one would leave them as they are.
 * Whole seconds are the sign of a file system with a slow clock.
 */
const isSettled = ({ changedAt }: Found, now: number): boolean =>
  now - changedAt > (changedAt % 1000 === 0 ? 2050 : 50);

export class Cache {
  /** Once damage has turned up late, this makes `get` check the whole of each entry first. */
  isSuspect = false;
  private readonly shards: Shard[];
  private readonly settings: string;
  private readonly actions: FilterActions;
  private readonly folder = cacheFolder();
  private readonly openedAt = Date.now();
  private readonly seen = new Set<string>();

  /** Open it before reading any transcript. `settings` is all that entries depend on, but their file and the ledger. */
  static open({ cache }: { cache?: boolean }, settings: object, actions: FilterActions): Cache | undefined {
    if (cache === false || typeof BUILD_HASH === 'undefined') return undefined;
    try {
      // Under sudo, root would leave folders there that their user cannot enter.
      const { uid } = statSync(homedir());
      if (uid !== (process.getuid?.() ?? uid)) return undefined;
    } catch {
      return undefined;
    }
    return new Cache(`${BUILD_HASH} ${process.version} ${process.arch}`, settings, actions);
  }

  private constructor(build: string, settings: object, actions: FilterActions) {
    this.settings = createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 16);
    this.actions = actions;
    this.shards = Array.from(
      { length: SHARDS },
      (_, number) => new Shard(join(this.folder, `rows-${String(number).padStart(2, '0')}.bin`), build),
    );
  }

  private shardOf(path: string): Shard {
    return this.shards[crc32(path) % SHARDS]!;
  }

  get({ path, stamp }: Found): Sections | undefined {
    this.seen.add(path);
    const shard = this.shardOf(path);
    const entry = shard.entries.find((each) => each.path === path && each.settings === this.settings);
    if (entry?.stamp !== stamp) return undefined;
    try {
      const ids = (): Uint32Array => new Uint32Array(new Uint8Array(shard.section(entry, 0)).buffer);
      if (entry.ledger !== digestFor(this.actions, ids)) return undefined;
      const count = this.isSuspect ? entry.sections.length - 1 : 1;
      const read = Array.from({ length: count }, (_, place) => shard.section(entry, place + 1));
      return (place) => read[place] ?? shard.section(entry, place + 1);
    } catch (error) {
      if (error instanceof DamagedCache) return undefined;
      throw error;
    }
  }

  /** `file` is as it was found before it was read. */
  set(file: Found, sections: readonly Uint8Array[], { ids, digest }: LedgerUse): void {
    if (!isSettled(file, this.openedAt)) return;
    const { path, stamp } = file;
    const { settings } = this;
    const shard = this.shardOf(path);
    const others = shard.entries
      .filter((entry) => entry.path === path && entry.stamp === stamp && entry.settings !== settings)
      .slice(1 - SETTINGS_PER_FILE);
    shard.keepOnly((entry) => entry.path !== path || others.includes(entry));
    const label = { path, stamp, settings, ledger: digest };
    shard.entries.push(entryOf(label, [new Uint8Array(ids.buffer), ...sections]));
    shard.isChanged = true;
  }

  /** Writes what is new, and takes out the entries of transcripts that have gone. */
  close(): void {
    for (const shard of this.shards) shard.keepOnly(({ path }) => this.seen.has(path) || existsSync(path));
    const suffix = `${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
    const changed = this.shards.filter(({ isChanged }) => isChanged);
    if (changed.length > 0) tryTo(() => mkdirSync(this.folder, { recursive: true, mode: 0o700 }));
    for (const shard of changed) tryTo(() => shard.save(suffix));
    for (const shard of this.shards) shard.close();
    tryTo(() => this.removeOldDrafts());
  }

  /** Those of runs that were killed. */
  private removeOldDrafts(): void {
    for (const name of readdirSync(this.folder).filter((each) => DRAFT_NAME.test(each))) {
      const path = join(this.folder, name);
      if (this.openedAt - lstatSync(path).mtimeMs > DRAFT_LIFE_MS) rmSync(path);
    }
  }
}

function tryTo(write: () => void): void {
  try {
    write();
  } catch {
    // A full or read-only disk only makes the next run slower.
  }
}
