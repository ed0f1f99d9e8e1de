import { at } from '../at';

const NO_CODES = new Uint8Array();

/**
 * Row numbers, added in rising order. The lengths of the gaps and of the runs between them are kept
 * as Elias gamma codes: a run costs next to nothing, and no set more than two bits for a row of its span.
 *
 * Sets meet through `marks`, an array with a byte for each row.
 */
export class RowSet implements Iterable<number> {
  length = 0;
  private codes = NO_CODES;
  private bits = 0;
  /** Where the coded runs end. The latest run is not coded yet. */
  private coded = -1;
  private start = 0;
  private end = 0;

  /** Returns the bytes by which the set grew. */
  add(row: number): number {
    if (row === this.end - 1) return 0;
    if (row < this.end) throw new RangeError(`Row ${row} does not follow row ${this.end - 1}`);
    const before = this.bytes;
    if (row > this.end && this.length > 0) {
      this.write(this.start - this.coded);
      this.write(this.end - this.start);
      this.coded = this.end;
    }
    if (row > this.end) this.start = row;
    this.end = row + 1;
    this.length++;
    return this.bytes - before;
  }

  /** What the codes take, with the objects that hold them. */
  get bytes(): number {
    return this.bits === 0 ? 0 : this.codes.length + 200;
  }

  mark(marks: Uint8Array, mark = 1): Uint8Array {
    for (const [start, end] of this.runs()) for (let row = start; row < end; row++) marks[row] = mark;
    return marks;
  }

  count(marks: Uint8Array, mark = 1): number {
    let count = 0;
    for (const [start, end] of this.runs())
      for (let row = start; row < end; row++) if (marks[row] === mark) count++;
    return count;
  }

  where(marks: Uint8Array, mark = 1): RowSet {
    const kept = new RowSet();
    for (const [start, end] of this.runs())
      for (let row = start; row < end; row++) if (marks[row] === mark) kept.add(row);
    return kept;
  }

  *[Symbol.iterator](): Iterator<number> {
    for (const [start, end] of this.runs()) for (let row = start; row < end; row++) yield row;
  }

  private *runs(): Generator<[start: number, end: number]> {
    let bit = 0;
    const next = (): number => (at(this.codes, bit >> 3) >> (bit++ & 7)) & 1;
    const read = (): number => {
      let [digits, number] = [0, 1];
      while (next() === 0) digits++;
      while (digits-- > 0) number = number * 2 + next();
      return number;
    };
    for (let end = -1; bit < this.bits;) {
      const start = end + read();
      yield [start, (end = start + read())];
    }
    yield [this.start, this.end];
  }

  /** As many zeros as the number has binary digits after its first, and then its digits. */
  private write(number: number): void {
    if (this.bits / 8 + 8 > this.codes.length) {
      const grown = new Uint8Array(Math.ceil(this.codes.length * 1.2) + 32);
      grown.set(this.codes);
      this.codes = grown;
    }
    let digit = 31 - Math.clz32(number);
    for (this.bits += digit; digit >= 0; digit--, this.bits++)
      this.codes[this.bits >> 3] =
        at(this.codes, this.bits >> 3) | (((number >>> digit) & 1) << (this.bits & 7));
  }
}
