// The prompt cache of one conversation: which prefixes have an entry, and which of them a breakpoint finds.

/** A breakpoint finds an entry among this many positions, its own included. */
export const LOOK_BACK = 20;

/** Prefixes are numbered as in context/prefixes.ts; `positions` gives each one's length in look-back positions. */
export class PrefixCache {
  private readonly positions: Int32Array;
  private readonly expiresAt: Float64Array;
  private readonly touchedBy: Int32Array;
  private longest = -1;
  private request = 1;

  constructor(positions: Int32Array) {
    this.positions = positions;
    this.expiresAt = new Float64Array(positions.length);
    this.touchedBy = new Int32Array(positions.length);
  }

  /** Writes or refreshes an entry for the request in hand. */
  touch(prefix: number, expiresAt: number): void {
    this.expiresAt[prefix] = expiresAt;
    this.touchedBy[prefix] = this.request;
    this.longest = Math.max(this.longest, prefix);
  }

  nextRequest(): void {
    this.request++;
  }

  /** An edit leaves only the prefixes that end before it. */
  keepUpTo(prefix: number): void {
    if (prefix >= this.longest) return;
    this.touchedBy.fill(0, prefix + 1, this.longest + 1);
    this.longest = prefix;
  }

  /**
   * The longest prefix that a breakpoint here reads, or -1. What the last request touched is taken to be
   * there: the recorded usage shows better than a clock whether that expired.
   */
  find(breakpoint: number, now: number): number {
    const reach = this.positions[breakpoint]! - LOOK_BACK;
    for (let prefix = breakpoint; prefix >= 0 && this.positions[prefix]! > reach; prefix--) {
      const by = this.touchedBy[prefix]!;
      if (by > 0 && (by === this.request - 1 || this.expiresAt[prefix]! >= now)) return prefix;
    }
    return -1;
  }
}
