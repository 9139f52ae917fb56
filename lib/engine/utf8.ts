// A result's text is measured, hashed and scanned for words. This encodes it once for all three.

const NEWLINE = 0x0a;
const MIN_CAPACITY_BYTES = 2 ** 16;

/** One text as UTF-8, from index 1 up to `end`. A newline on either side keeps a look at a neighbour in bounds. */
class Encoded {
  bytes = Buffer.allocUnsafeSlow(MIN_CAPACITY_BYTES).fill(NEWLINE, 0, 2);
  view = new DataView(this.bytes.buffer);
  end = 1;
  private text = '';

  load(text: string): this {
    if (text === this.text) return this;
    if (this.bytes.length < 3 * text.length + 2) {
      this.bytes = Buffer.allocUnsafeSlow(3 * text.length + 2);
      this.view = new DataView(this.bytes.buffer);
    }
    this.text = text;
    this.end = 1 + this.bytes.write(text, 1);
    this.bytes[0] = this.bytes[this.end] = NEWLINE;
    return this;
  }

  /** Without the newlines. */
  content(): Uint8Array {
    return new Uint8Array(this.view.buffer, 1, this.end - 1);
  }
}

/** Shared, so what it holds is valid only until the next text is loaded. */
export const encoded = new Encoded();
