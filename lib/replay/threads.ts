// Spreads the reading of files over the cores. The main thread reads too, since each thread has to warm up its own
// copy of the code.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { sumOf } from '../base/lists.ts';
import { compileLess } from '../base/runtime.ts';
import type { Found } from '../transcript/locate.ts';
import { readingsOf, type Job, type Reading, type RowSettings } from './reading.ts';
import type { Runner } from './runner.ts';

/** Opening a file and setting up its policies costs about as much as reading this many bytes. */
const FILE_BYTES = 8192;
/** With less to read than this, a thread takes longer to start and warm up than it saves. */
const BYTES_PER_THREAD = 64 * 2 ** 20;
/** Each thread has its own heap, so more would trade much memory for little time. */
const MAX_THREADS = 4;

function threadsFor(files: readonly Found[]): number {
  const worthwhile = Math.floor(sumOf(files, ({ bytes }) => bytes + FILE_BYTES) / BYTES_PER_THREAD);
  return Math.min(worthwhile, MAX_THREADS, availableParallelism());
}

/** Calls `onRead` once for each file, in no fixed order. */
export async function readAll(
  unordered: readonly Found[],
  settings: RowSettings,
  { workers: asked, onProgress }: Runner,
  onRead: (file: Found, reading: Reading) => void,
): Promise<void> {
  if (unordered.length === 0) return;
  compileLess();
  // With the smallest last, the threads end together.
  const files = unordered.toSorted((a, b) => b.bytes - a.bytes);
  const job: Job = {
    paths: files.map(({ path }) => path),
    settings,
    next: new Int32Array(new SharedArrayBuffer(4)),
  };
  const workers = Array.from(
    { length: Math.min(asked ?? threadsFor(files), files.length) - 1 },
    () => new Worker(join(import.meta.dirname, 'worker.cjs'), { workerData: job, execArgv: [] }),
  );

  const totalBytes = sumOf(files, ({ bytes }) => bytes);
  let [filesDone, bytesDone] = [0, 0];
  const finished = new Promise<void>((resolve, reject) => {
    const take = (reading: Reading): void => {
      const file = files[reading.place]!;
      onRead(file, reading);
      onProgress?.((bytesDone += file.bytes), totalBytes);
      if (++filesDone === files.length) resolve();
    };
    const readHere = async (): Promise<void> => {
      for (const reading of readingsOf(job)) {
        take(reading);
        // Lets the workers' messages in.
        if (workers.length > 0) await setImmediate();
      }
    };
    for (const worker of workers) {
      worker.on('error', reject);
      worker.on('message', (reading: Reading) => void Promise.resolve(reading).then(take).catch(reject));
    }
    readHere().catch(reject);
  });
  try {
    await finished;
  } finally {
    Atomics.store(job.next, 0, files.length);
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
