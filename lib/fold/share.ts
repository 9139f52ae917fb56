// Shares a budget among texts: the middles of the longest go first, then the least wanted texts.

export interface Claim {
  /** What it takes when whole. */
  bytes: number;
  /** Below this it is not worth shortening. */
  floorBytes: number;
}

/**
 * Admits claims, most wanted first, for as long as their floors fit. It then gives each the same largest
 * size, and returns the bytes for each claim that got in. `overheadBytes` is set aside for each besides.
 */
export function shareOut<Item extends Claim>(
  claims: Iterable<Item>,
  budgetBytes: number,
  overheadBytes = 0,
): Map<Item, number> {
  const sizeAt = ({ bytes, floorBytes }: Claim, cap: number): number =>
    Math.min(bytes, Math.max(floorBytes, cap));
  const admitted: Item[] = [];
  let floors = 0;
  for (const claim of claims) {
    floors += sizeAt(claim, 0) + overheadBytes;
    if (floors > budgetBytes) break;
    admitted.push(claim);
  }
  const fits = (cap: number): boolean =>
    admitted.reduce((sum, claim) => sum + sizeAt(claim, cap) + overheadBytes, 0) <= budgetBytes;
  let [low, high] = [0, Math.floor(budgetBytes)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return new Map(admitted.map((claim) => [claim, sizeAt(claim, low)]));
}
