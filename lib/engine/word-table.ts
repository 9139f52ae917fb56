/** An open-addressed map from a word's hash to a number. */
export class WordTable {
  /** In pairs: a word, then its value. */
  cells: Int32Array;
  private bits: number;
  private size = 0;

  constructor(expected: number) {
    this.bits = Math.min(17, 33 - Math.clz32(expected + 1));
    this.cells = new Int32Array(2 << this.bits);
  }

  /** Where the word's value is. A new word has the value 0. */
  place(word: number): number {
    const { cells } = this;
    let slot = (Math.imul(word, 0x9e3779b1) >>> (32 - this.bits)) << 1;
    for (; cells[slot] !== word; slot = (slot + 2) & (cells.length - 1)) {
      if (cells[slot] !== 0) continue;
      if (4 * this.size > cells.length) return this.grow().place(word);
      this.size++;
      cells[slot] = word;
      break;
    }
    return slot + 1;
  }

  private grow(): this {
    const old = this.cells;
    this.cells = new Int32Array(2 << ++this.bits);
    this.size = 0;
    for (let slot = 0; slot < old.length; slot += 2) {
      if (old[slot] !== 0) this.cells[this.place(old[slot]!)] = old[slot + 1]!;
    }
    return this;
  }
}
