// A line of JSONL to its records.

import { jsonlParser } from 'stream-json/core/jsonl/parser.js';
import { Failure, messageOf } from '../base/errors.ts';
import { isObject, nestsDeeperThan, type Json } from '../base/json.ts';
import type { Line } from '../base/lines.ts';

const MAX_NESTING = 1000;

export interface Parsed {
  record: Json;
  text: string;
}

const parse = jsonlParser() as (text: string) => { value: unknown };
const TRAILING_TEXT = /after JSON at position (\d+)/;

/** Usually one record, sometimes none or several. Undefined if the line is damaged. */
export function recordsOf(path: string, line: Line): Parsed[] | undefined {
  const parsed: Parsed[] = [];
  // Trimming takes a byte-order mark and a carriage return with it.
  for (let rest = line.bytes.toString().trim(); rest !== '';) {
    let text = rest;
    let record: unknown;
    try {
      record = parse(text).value;
    } catch (error) {
      const end = TRAILING_TEXT.exec(messageOf(error))?.[1];
      if (end === undefined) return undefined;
      text = rest.slice(0, Number(end));
      record = parse(text).value;
    }
    if (!isObject(record)) return undefined;
    if (text.length > 2 * MAX_NESTING && nestsDeeperThan(record, MAX_NESTING)) {
      throw new Failure(
        `${path}:${line.number}: the record is nested past the limit of ${MAX_NESTING} levels`,
      );
    }
    parsed.push({ record, text });
    rest = rest.slice(text.length).trimStart();
  }
  return parsed;
}
