// A model sees an image only by reading a file, so a recovered one is written out.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { projectsFolder } from '../base/paths.ts';
import type { Media } from '../transcript/entries.ts';
import { idOf } from '../transcript/locate.ts';
import { savedOutputsFolder } from '../transcript/results.ts';

const EXTENSION = /^(?:image|application)\/(png|jpeg|gif|webp|pdf)$/;

/** Writes a file that only its owner can read, and never over another. */
export const writePrivate = (path: string, content: string | Buffer): void =>
  writeFileSync(path, content, { flag: 'wx', mode: 0o600 });

export const bytesOfMedia = ({ base64 }: Media): Buffer => Buffer.from(base64, 'base64');

/**
 * The client lets a model read its session's saved outputs without asking, and deletes them with the session.
 * Beside a transcript that lies elsewhere, nothing is written.
 */
export function saveImages(transcript: string, pointer: string, media: readonly Media[]): string[] {
  if (media.length === 0) return [];
  const isClients = transcript.startsWith(projectsFolder() + sep);
  const folder = isClients
    ? savedOutputsFolder(dirname(transcript), idOf(transcript))
    : mkdtempSync(join(tmpdir(), 'winnow-'));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return media.map((item, index) => {
    const path = join(
      folder,
      `winnow-${pointer}-${index + 1}.${EXTENSION.exec(item.mediaType)?.[1] ?? 'bin'}`,
    );
    rmSync(path, { force: true });
    writePrivate(path, bytesOfMedia(item));
    return path;
  });
}
