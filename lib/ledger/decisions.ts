// What the ledger's lines add up to: which decisions stand for a conversation.

import { ensure } from '../base/lists.ts';
import type { Result } from '../engine/conversation.ts';
import { conversationKey, isAboutResult, type Entry, type Identity } from './entry.ts';

/** A line from a slower proxy must not undo a later decision. */
const FINALITY: Partial<Record<Entry['event'], number>> = { defer: 1, keep: 2, drop: 2, cut: 3 };
/** The client trims a result on the wire, so a transcript's copy can be this much longer. */
const TRIMMED_BYTES = 64;

/** A conversation. The numbers count the ledger's entries. */
interface Standing {
  startedAt: number;
  resetAt: number;
  switchedAt: number;
  paused: boolean;
  bypassed: boolean;
}

interface Held {
  entry: Entry;
  number: number;
  owner: Standing;
}

const isVoid = ({ entry, number }: Held, { resetAt, switchedAt }: Standing, asOf = Infinity): boolean =>
  (number < resetAt && resetAt < asOf) || (!entry.bound && number < switchedAt && switchedAt < asOf);

/** A copy of a session inherits what stood when it was first seen, and from then on goes its own way. */
function standsFor(held: Held, viewer: Standing | undefined): boolean {
  if (!viewer || viewer === held.owner) return !isVoid(held, held.owner);
  return (
    held.number < viewer.startedAt && !isVoid(held, held.owner, viewer.startedAt) && !isVoid(held, viewer)
  );
}

export class Decisions {
  private readonly results = new Map<string, Held[]>();
  private readonly thinking = new Map<string, Held[]>();
  private readonly standings = new Map<string, Standing>();
  private count = 0;

  get isEmpty(): boolean {
    return this.results.size === 0;
  }

  standingOf(identity: Identity | undefined): Readonly<Standing> | undefined {
    return identity && this.standings.get(conversationKey(identity));
  }

  /** The decision that stands on a result. Some gateways reuse call ids, so another session's must match in content. */
  on({ call, output }: Result, identity: Identity | undefined): Entry | undefined {
    if (output.form !== 'text') return undefined;
    const viewer = this.standingOf(identity);
    let found: Entry | undefined;
    for (const held of this.results.get(call.id) ?? []) {
      const { entry } = held;
      const trimmed = !identity && Math.abs(output.bytes - (entry.bytes ?? 0)) <= TRIMMED_BYTES;
      const matches = held.owner === viewer || entry.sha256 === output.sha256 || trimmed;
      if (matches && standsFor(held, viewer) && (!found || FINALITY[entry.event]! > FINALITY[found.event]!))
        found = entry;
    }
    return found;
  }

  tookThinking(id: string, identity: Identity | undefined): boolean {
    return this.thinking.get(id)?.some((held) => standsFor(held, this.standingOf(identity))) ?? false;
  }

  absorb(entry: Entry): void {
    // A receipt only repeats a decision.
    if (entry.request_id !== undefined) return;
    const number = ++this.count;
    const owner = ensure(this.standings, conversationKey(entry), () => ({
      startedAt: number,
      resetAt: 0,
      switchedAt: 0,
      paused: false,
      bypassed: false,
    }));
    const { event, tool_use_id: id, thinking = [] } = entry;
    const hold = (map: Map<string, Held[]>, key: string, kept: (held: Held) => boolean = () => true): void =>
      void map.set(key, [...(map.get(key) ?? []).filter(kept), { entry, number, owner }]);

    // A deferral is of no more use once it is settled.
    if (isAboutResult(entry) && id !== undefined)
      hold(this.results, id, (held) => held.owner !== owner || held.entry.event !== 'defer');
    for (const block of thinking) hold(this.thinking, block);
    if (event === 'pause' || event === 'resume') owner.paused = event === 'pause';
    if (event === 'reset' || event === 'bypass') owner.resetAt = number;
    if (event === 'bypass') owner.bypassed = true;
    if (event === 'switch') owner.switchedAt = number;
  }
}
