// The entry point of a replay's worker thread.

import { parentPort, workerData } from 'node:worker_threads';
import { readingsOf, type Job } from './reading.ts';

for (const reading of readingsOf(workerData as Job)) parentPort!.postMessage(reading);
