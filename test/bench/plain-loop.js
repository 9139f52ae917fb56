// The baseline: read every line and parse it, and do nothing else.
import { createReadStream, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { transcriptsIn } from './inputs.js';

const [path] = process.argv.slice(2);
let records = 0;
for (const file of statSync(path).isFile() ? [path] : transcriptsIn(path)) {
  for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
    try {
      JSON.parse(line);
      records++;
    } catch {
      // Real transcripts have a few lines that are not JSON.
    }
  }
}
console.log(records);
