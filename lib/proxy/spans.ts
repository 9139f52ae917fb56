// Finds where values lie in the bytes of JSON, without parsing them. Whether they are valid is left to the parser.

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,:[]{}');
const SPACE = 0x20;

/** The first comma, colon or closing bracket from `start` on that is in no string and no nested value. */
export function endOfValue(bytes: Buffer, start: number): number {
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      while (++at < bytes.length && bytes[at] !== QUOTE) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      if (depth-- === 0) return at;
    } else if (depth === 0 && (byte === COMMA || byte === COLON)) return at;
  }
  return bytes.length;
}

export const hasMore = (bytes: Buffer, end: number): boolean => bytes[end] === COMMA;

function skipSpace(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at]! <= SPACE) at++;
  return at;
}

/** Where the items start of the list that the outermost object has under this key. */
export function startOfList(bytes: Buffer, key: string): number | undefined {
  let at = skipSpace(bytes, 0);
  if (bytes[at] !== OPEN_OBJECT) return undefined;
  do {
    const colon = endOfValue(bytes, at + 1);
    const value = skipSpace(bytes, colon + 1);
    if (bytes.toString('latin1', at + 1, colon).trim() === `"${key}"`)
      return bytes[value] === OPEN_LIST ? value + 1 : undefined;
    at = endOfValue(bytes, value);
  } while (hasMore(bytes, at));
  return undefined;
}
