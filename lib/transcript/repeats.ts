// Resumed, forked and subagent files repeat earlier requests. Each was billed once.

import type { Request } from '../engine/conversation.ts';

export class Repeats<Value> {
  private readonly byKey = new Map<string, { isUnique: boolean; value: Value }>();
  private readonly byWitness = new Map<string, { file: unknown; value: Value }>();

  /** The value that was noted when another file held this request. If none did, it notes `value`. */
  note(
    { key, witnesses }: Pick<Request, 'key' | 'witnesses'>,
    file: unknown,
    value: Value,
  ): Value | undefined {
    const namesake = this.byKey.get(key);
    if (namesake && (namesake.isUnique || !witnesses)) return namesake.value;
    if (!namesake) this.byKey.set(key, { isUnique: !witnesses, value });
    if (!witnesses) return undefined;

    const names = witnesses.map((witness) => `${key} ${witness}`);
    for (const name of names) {
      const known = this.byWitness.get(name);
      if (known && known.file !== file) return known.value;
    }
    for (const name of names) this.byWitness.set(name, { file, value });
    return undefined;
  }
}
