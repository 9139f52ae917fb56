// A line of JSONL to its records.

import { jsonlParser } from 'stream-json/core/jsonl/parser.js';
import { Failure } from '../base/errors.ts';
import { isObject, nestsDeeperThan, type Json } from '../base/json.ts';
import type { Line } from '../base/lines.ts';

const MAX_NESTING = 1000;

export interface Parsed {
  record: Json;
  text: string;
}

const parse = jsonlParser({ errorIndicator: null }) as (text: string) => { value: unknown };

function asRecord(text: string): Parsed | undefined {
  const record = text.startsWith('{') && text.endsWith('}') && parse(text).value;
  return isObject(record) ? { record, text } : undefined;
}

/** Records that were written with no newline between them. Undefined unless the text holds nothing else. */
function adjoiningRecords(text: string): Parsed[] | undefined {
  const records: Parsed[] = [];
  let [start, depth, inString] = [0, 0, false];
  for (const { 0: token, index } of text.matchAll(/\\.|["{}]/g)) {
    if (token === '"') inString = !inString;
    else if (inString) continue;
    else if (token === '{') depth++;
    else if (token === '}' && --depth === 0) {
      const parsed = asRecord(text.slice(start, index + 1).trim());
      if (!parsed) return undefined;
      records.push(parsed);
      start = index + 1;
    }
  }
  return text.slice(start).trim() === '' ? records : undefined;
}

/** A crash leaves NUL bytes where a write was lost. JSON never holds one, so each stretch between them stands alone. */
function salvage(text: string, onTornPart?: () => void): Parsed[] | undefined {
  const stretches = text.split(/\0+/).map(adjoiningRecords);
  const records = stretches.flatMap((stretch) => stretch ?? []);
  if (!stretches.includes(undefined)) return records;
  if (records.length === 0) return undefined;
  onTornPart?.();
  return records;
}

/**
 * Usually one record, sometimes none or several. Undefined if the line is damaged.
 * `onTornPart` hears of a line that gives whole records but also holds part of another.
 */
export function recordsOf(path: string, line: Line, onTornPart?: () => void): Parsed[] | undefined {
  // Trimming takes a byte-order mark and a carriage return with it.
  const text = line.bytes.toString().trim();
  const only = asRecord(text);
  const records = only ? [only] : salvage(text, onTornPart);
  if (text.length > 2 * MAX_NESTING && records?.some(({ record }) => nestsDeeperThan(record, MAX_NESTING)))
    throw new Failure(`${path}:${line.number}: the record is nested past the limit of ${MAX_NESTING} levels`);
  return records;
}
