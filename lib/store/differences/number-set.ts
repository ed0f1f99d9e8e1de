/** A set of the numbers of a run's differences, as the bits that PostgreSQL's `get_bit` reads. */
export class NumberSet {
  constructor(public bytes = new Uint8Array()) {}

  static union(sets: Iterable<NumberSet>): NumberSet {
    const all = [...sets].map(({ bytes }) => bytes);
    const union = new Uint8Array(all.reduce((most, { length }) => Math.max(most, length), 0));
    for (const bytes of all) bytes.forEach((bits, place) => (union[place] = (union[place] ?? 0) | bits));
    return new NumberSet(union);
  }

  add(number: number): void {
    const place = number >> 3;
    if (place >= this.bytes.length) {
      const grown = new Uint8Array(Math.ceil((place + 1) * 1.25));
      grown.set(this.bytes);
      this.bytes = grown;
    }
    this.bytes[place] = (this.bytes[place] ?? 0) | (1 << (number & 7));
  }

  delete(number: number): void {
    if (this.has(number)) this.bytes[number >> 3] = (this.bytes[number >> 3] ?? 0) ^ (1 << (number & 7));
  }

  has(number: number): boolean {
    return (((this.bytes[number >> 3] ?? 0) >> (number & 7)) & 1) === 1;
  }

  *[Symbol.iterator](): Generator<number> {
    for (let place = 0; place < this.bytes.length; place++)
      for (let bits = this.bytes[place] ?? 0; bits !== 0; bits &= bits - 1)
        yield place * 8 + 31 - Math.clz32(bits & -bits);
  }
}
