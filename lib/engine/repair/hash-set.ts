import { hash } from 'node:crypto';

/** 48 bits of a text. Two texts rarely share them, so nothing that guards a write may rest on it. */
export function hashOf(text: string): number {
  return parseInt(hash('sha256', text).slice(0, 12), 16);
}

/** A set of such hashes in nine bytes each. */
export class HashSet {
  private readonly hashes: Float64Array;
  private readonly deleted: Uint8Array;

  /** `lists` is read twice. */
  constructor(lists: () => Iterable<number[]>) {
    let length = 0;
    for (const list of lists()) length += list.length;
    [this.hashes, this.deleted] = [new Float64Array(length), new Uint8Array(length)];
    for (const list of lists()) this.hashes.set(list, (length -= list.length));
    this.hashes.sort();
  }

  has(wanted: number): boolean {
    return this.deleted[this.placeOf(wanted)] === 0;
  }

  delete(wanted: number): void {
    if (this.has(wanted)) this.deleted[this.placeOf(wanted)] = 1;
  }

  private placeOf(wanted: number): number {
    let [low, high] = [0, this.hashes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.hashes[middle] ?? 0) < wanted) low = middle + 1;
      else high = middle;
    }
    return this.hashes[low] === wanted ? low : -1;
  }
}
