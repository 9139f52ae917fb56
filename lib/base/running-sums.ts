/** A Fenwick tree: adds at any index and sums any prefix in logarithmic time. */
export class RunningSums {
  total = 0;
  private readonly tree: Float64Array;

  constructor(length: number) {
    this.tree = new Float64Array(length + 1);
  }

  add(index: number, value: number): void {
    this.total += value;
    for (let at = index + 1; at < this.tree.length; at += at & -at) this.tree[at]! += value;
  }

  /** The sum of the first `count` values. */
  before(count: number): number {
    let sum = 0;
    for (let at = count; at > 0; at -= at & -at) sum += this.tree[at]!;
    return sum;
  }
}
