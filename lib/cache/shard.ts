// One file of the cache: a heading, an index, and the sections that the index lists. docs/formats.md describes it.
// A file is only ever replaced whole, so one that is open stays as it was.

import * as fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { sumOf } from '../base/lists.ts';

const FORMAT = 1;
/** The index's length and its checksum. */
const NUMBER_BYTES = 8;

/** What an entry was made from. It serves only while all of this is the same. */
export interface Label {
  path: string;
  stamp: string;
  settings: string;
  ledger: string;
}

interface Listed extends Label {
  sections: [bytes: number, checksum: number][];
}

export interface Entry extends Listed {
  /** The sections themselves, or where they begin in the shard's file. */
  content: readonly Uint8Array[] | number;
}

export class DamagedCache extends Error {}

export const entryOf = (label: Label, sections: readonly Uint8Array[]): Entry => ({
  ...label,
  sections: sections.map((section) => [section.length, crc32(section)]),
  content: sections,
});

const bytesIn = (sections: Listed['sections']): number => sumOf(sections, ([bytes]) => bytes);

export class Shard {
  entries: Entry[] = [];
  /** Whether the file has to be written again, or removed. */
  isChanged = false;
  private readonly path: string;
  private readonly heading: Buffer;
  private descriptor: number | undefined;

  /** A file that is damaged, or from another build or user, counts as empty. */
  constructor(path: string, build: string) {
    this.path = path;
    this.heading = Buffer.from(`winnow cache ${FORMAT} ${build}\n`);
    if (!fs.existsSync(path)) return;
    try {
      // Without the second flag, a named pipe would keep us waiting.
      this.descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      this.entries = this.readIndex(fs.fstatSync(this.descriptor));
    } catch {
      this.isChanged = true;
    }
  }

  private readIndex({ size, uid }: fs.Stats): Entry[] {
    const { heading } = this;
    const opening = this.read(0, heading.length + NUMBER_BYTES);
    const indexBytes = opening.readUInt32LE(heading.length);
    const isOurs = heading.equals(opening.subarray(0, heading.length)) && uid === (process.getuid?.() ?? uid);
    if (!isOurs || indexBytes > size) throw new DamagedCache();
    const index = this.read(opening.length, indexBytes);
    if (crc32(index) !== opening.readUInt32LE(heading.length + 4)) throw new DamagedCache();
    let position = opening.length + indexBytes;
    const entries = JSON.parse(index.toString()) as Entry[];
    for (const entry of entries) {
      entry.content = position;
      position += bytesIn(entry.sections);
    }
    if (position !== size) throw new DamagedCache();
    return entries;
  }

  private read(position: number, bytes: number): Buffer {
    const buffer = Buffer.allocUnsafe(bytes);
    try {
      if (fs.readSync(this.descriptor!, buffer, 0, bytes, position) === bytes) return buffer;
    } catch {
      // A failing disk is damage too.
    }
    throw new DamagedCache();
  }

  /** Reads only this section. Throws `DamagedCache`. */
  section({ content, sections }: Entry, place: number): Uint8Array {
    if (typeof content !== 'number') return content[place]!;
    const [bytes, checksum] = sections[place]!;
    const section = this.read(content + bytesIn(sections.slice(0, place)), bytes);
    if (crc32(section) !== checksum) throw new DamagedCache();
    return section;
  }

  keepOnly(isKept: (entry: Entry) => boolean): void {
    const kept = this.entries.filter(isKept);
    this.isChanged ||= kept.length < this.entries.length;
    this.entries = kept;
  }

  /** Writes a draft whose name ends in `suffix`, then gives it the shard's name. */
  save(suffix: string): void {
    const draft = `${this.path}.${suffix}`;
    const { entries, heading } = this;
    if (entries.length === 0) return fs.rmSync(this.path, { force: true });
    const index = Buffer.from(JSON.stringify(entries.map((entry) => ({ ...entry, content: undefined }))));
    const numbers = Buffer.alloc(NUMBER_BYTES);
    numbers.writeUInt32LE(index.length);
    numbers.writeUInt32LE(crc32(index), 4);
    const contents = entries.flatMap(({ content, sections }) =>
      typeof content === 'number' ? this.read(content, bytesIn(sections)) : content,
    );
    // Windows does not replace a file that is open.
    this.close();
    const descriptor = fs.openSync(draft, 'wx', 0o600);
    try {
      try {
        fs.writevSync(descriptor, [heading, numbers, index, ...contents]);
      } finally {
        fs.closeSync(descriptor);
      }
      fs.renameSync(draft, this.path);
    } catch (error) {
      fs.rmSync(draft);
      throw error;
    }
  }

  close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
