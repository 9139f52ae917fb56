// Which of the client's announcements still hold. It announces a listing, the environment or the model whole, and
// then each change to it, so a later announcement can take the place of all or part of an earlier one.

import { listOf, objectOf, stringOf, stringsOf, type Json } from '../../base/json.ts';
import { ensure, sumOf } from '../../base/lists.ts';
import type { Attachment } from '../../engine/conversation.ts';
import { isListing } from '../../engine/notices.ts';

interface Statement {
  /** Whether it replaces every earlier one of its type. */
  isWhole: boolean;
  /** What it tells of, each with its weight in the text. */
  added: { name: string; bytes: number }[];
  removed: string[];
}

const unweighted = (names: string[]): Statement['added'] => names.map((name) => ({ name, bytes: 1 }));

function statementOf({ type, listed }: Attachment, fields: Json): Statement {
  if (!isListing(type)) {
    const changed = listOf(fields.changes).map((change) => stringOf(objectOf(change)?.field) ?? '');
    const isWhole = changed.length === 0;
    return { isWhole, added: unweighted(isWhole ? [type] : changed), removed: [] };
  }
  const removed = stringsOf(fields.removedNames ?? fields.removedTypes);
  // `listed` has tools by their server, and they come and go one by one.
  const entries = type === 'deferred_tools_delta' ? unweighted(stringsOf(fields.addedNames)) : (listed ?? []);
  // One that names nothing, such as a notice that servers are still connecting, holds until the next like it.
  const added = entries.length + removed.length > 0 ? entries : unweighted(['']);
  return { isWhole: fields.isInitial === true, added, removed };
}

/**
 * Those that still hold, oldest first, each with the share of it that the client would announce today. That is 0 for
 * one that only withdraws part of another.
 */
export function sharesInForce(
  announcements: readonly Attachment[],
  fieldsOf: (block: Attachment) => Json,
): Map<Attachment, number> {
  const byType = new Map<string, (Statement & { block: Attachment })[]>();
  for (const block of announcements) {
    const statement = { block, ...statementOf(block, fieldsOf(block)) };
    if (statement.isWhole) byType.delete(block.type);
    ensure(byType, block.type, () => []).push(statement);
  }
  const shares = new Map<Attachment, number>();
  for (const statements of byType.values()) {
    const lastWord = new Map<string, Attachment>();
    for (const { block, added, removed } of statements)
      for (const name of [...removed, ...added.map(({ name }) => name)]) lastWord.set(name, block);
    const told = new Set<string>();
    for (const { block, added, removed } of statements) {
      const current = added.filter(({ name }) => lastWord.get(name) === block);
      const withdraws = removed.some((name) => told.has(name) && lastWord.get(name) === block);
      if (current.length === 0 && !withdraws) continue;
      const weightOf = (some: Statement['added']): number => sumOf(some, ({ bytes }) => bytes);
      shares.set(block, weightOf(current) / (weightOf(added) || 1));
      for (const { name } of added) told.add(name);
    }
  }
  return new Map(announcements.flatMap((block) => (shares.has(block) ? [[block, shares.get(block)!]] : [])));
}
