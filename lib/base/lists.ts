export function sumOf<T>(items: Iterable<T>, value: (item: T) => number): number {
  // Called with every kind of list, a for-of loop would go through their iterators.
  const list = Array.isArray(items) ? (items as T[]) : [...items];
  let total = 0;
  for (let index = 0; index < list.length; index++) total += value(list[index]!);
  return total;
}

/** The map's value for the key, made on first use. */
export function ensure<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

/** `push` reserves 17 slots at once. Over a million short lists, that is most of their memory. */
export function appended<T>(list: T[], item: T): T[] {
  if (list.length === 0) return [item];
  if (list.length < 8) return list.toSpliced(list.length, 0, item);
  list.push(item);
  return list;
}
