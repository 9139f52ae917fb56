// Spreads a corpus over the cores. Rows are tallied in the order of their files, so the number of workers
// changes no figure.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { sumOf } from '../base/lists.ts';
import { compileLess } from '../base/runtime.ts';
import type { Found } from '../transcript/locate.ts';
import { Tally, type Scope } from './tally.ts';
import { replayBatch, type Batch, type BatchRows, type RowSettings } from './worker.ts';

export interface Runner {
  /** Without it, one a core for a large input. */
  workers?: number;
  onProgress?: (bytesDone: number, totalBytes: number) => void;
}

const BATCH_BYTES = 4 * 2 ** 20;
/** Opening a file and setting up its policies costs about as much as reading this many bytes. */
const FILE_BYTES = 8192;
/** Below this, starting workers and warming each one up takes longer than it saves. */
const POOL_FROM_BYTES = 128 * 2 ** 20;
/** Each worker has its own heap, so more would trade much memory for little time. */
const MAX_WORKERS = 4;

const weightOf = ({ bytes }: Found): number => bytes + FILE_BYTES;

function batchesOf(files: readonly Found[]): Found[][] {
  const batches: Found[][] = [];
  let weight = Infinity;
  for (const file of files) {
    if (weight >= BATCH_BYTES) {
      batches.push([]);
      weight = 0;
    }
    batches.at(-1)!.push(file);
    weight += weightOf(file);
  }
  return batches;
}

export async function replayFiles(
  files: readonly Found[],
  settings: RowSettings,
  scope: Scope,
  runner: Runner,
): Promise<{ tally: Tally; problems: string[] }> {
  compileLess();
  const batches = batchesOf(files);
  const jobOf = (batch: Found[]): Batch => ({ paths: batch.map(({ path }) => path), settings });
  const cores = sumOf(files, weightOf) < POOL_FROM_BYTES ? 1 : Math.min(MAX_WORKERS, availableParallelism());
  const threads = Math.min(runner.workers ?? cores, batches.length);
  const { Tinypool: Pool } = threads > 1 ? await import('tinypool') : {};
  const pool =
    Pool &&
    new Pool({
      filename: join(import.meta.dirname, 'worker.cjs'),
      name: 'replayBatch',
      minThreads: threads,
      maxThreads: threads,
    });
  const pending = pool && batches.map((batch) => pool.run(jobOf(batch)) as Promise<BatchRows> | undefined);
  // Each is awaited in its turn. This only keeps a later failure from being reported before then.
  for (const promise of pending ?? []) promise?.catch(() => undefined);

  const tally = new Tally(scope);
  const problems: string[] = [];
  const passedOver: string[] = [];
  const totalBytes = sumOf(files, ({ bytes }) => bytes);
  let bytesDone = 0;
  try {
    for (const [index, batch] of batches.entries()) {
      const done = (await pending?.[index]) ?? replayBatch(jobOf(batch));
      if (pending) pending[index] = undefined;
      for (const file of done.files) tally.add(file);
      problems.push(...done.problems);
      passedOver.push(...done.passedOver);
      bytesDone += sumOf(batch, ({ bytes }) => bytes);
      runner.onProgress?.(bytesDone, totalBytes);
    }
  } finally {
    await pool?.destroy();
  }
  if (problems.length + passedOver.length === files.length) problems.push(...passedOver);
  tally.finish();
  return { tally, problems };
}
