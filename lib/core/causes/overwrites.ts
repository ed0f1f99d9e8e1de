import { at } from '../at';
import { isNull, NULL, type Value } from '../values/value';
import { LONGEST_QUOTED } from './cell-clues';
import { LOG_TOLERATED, logWays } from './chance';
import { Groups, hashOf, type Held, KEPT_SAMPLES, MOST_GROUPS } from './groups';
import type { CellPattern, Claim } from './pattern';
import { RowSet } from './row-set';
import { MOST_MERGED, textOf } from './value-mapping';

/** A column's different values are counted up to this many. */
const MOST_VALUES = 2048;
/** The source values of this many of a group's first cells are noted. After those, only a few new ones are. */
const NOTED_CELLS = 256;

interface Group extends Held {
  value: Value;
  rows: RowSet;
  /** Hashes of source values, and the row of each. */
  sources: number[];
  noted: number[];
}

/** Finds the NULL or the one value that many different source values became. */
export class Overwrites extends Groups<Group> {
  /** Most target values never come again, so one waits here for its second cell, at a third of a group's cost. */
  private readonly waiting = new Map<string, { row: number; source: number }>();
  private waitingBytes = 0;
  private choices = 0;
  /** An open-addressed table of the counted values' hashes, which is a tenth of the size of a Set. */
  private counted: Uint16Array | undefined = new Uint16Array(MOST_VALUES * 1.5);

  add(row: number, from: Value, value: Value): void {
    const to = textOf(value);
    if (isNull(from) || to.length > LONGEST_QUOTED || value.type === 'Digest') return;
    const source = hashOf(from.value, LONGEST_QUOTED);
    this.countValue(source);
    let group = this.get(to);
    if (!group) {
      const first = this.waiting.get(to);
      if (!first) this.wait(to, row, source);
      // There is only one NULL, so a single cell of it may be proof.
      if (!first && !isNull(value)) return;
      group = this.admit(to, { count: 0, bytes: 700, value, rows: new RowSet(), sources: [], noted: [] });
      if (first) this.note(group, first.row, first.source);
    }
    this.note(group, row, source);
  }

  override shrink(): void {
    if (this.waitingBytes * 4 < this.bytes) super.shrink();
    else this.stopWaiting();
  }

  /** The widest one that edits drawn at random from the column's values would hardly give, of `all` open cells. */
  widest(open: Uint8Array, all: number): Claim | undefined {
    let best: Claim | undefined;
    const inOrder = [...this.values()].sort((a, b) => at(a.noted, 0) - at(b.noted, 0));
    for (const { value, rows, sources, noted } of inOrder) {
      const varied = new Set(sources.filter((_, index) => open[at(noted, index)] === 1)).size > MOST_MERGED;
      const count = varied || isNull(value) ? rows.count(open) : 0;
      if (count <= (best?.count ?? 0)) continue;
      // Any value would do as the constant, but there is only one NULL.
      const coincidences = count - Number(!isNull(value));
      if (logWays(all, count) - coincidences * Math.log(this.choices + 1) > LOG_TOLERATED) continue;
      const pattern: CellPattern = isNull(value)
        ? { cause: 'BECAME_NULL' }
        : { cause: 'CONSTANT_VALUE', value };
      best = { pattern, count, sets: [rows] };
    }
    return best;
  }

  private note(group: Group, row: number, source: number): void {
    const { sources, noted, rows } = group;
    const notes =
      noted.length < NOTED_CELLS || (noted.length < NOTED_CELLS + KEPT_SAMPLES && !sources.includes(source));
    if (notes) sources[noted.push(row) - 1] = source;
    this.grow(group, rows.add(row) + (notes ? 20 : 0));
  }

  private wait(to: string, row: number, source: number): void {
    if (this.counted) this.countValue(hashOf(to));
    if (this.waiting.size === MOST_GROUPS) this.stopWaiting();
    this.waiting.set(to, { row, source });
    this.waitingBytes += 120 + to.length;
    this.bytes += 120 + to.length;
  }

  private stopWaiting(): void {
    if (this.get(textOf(NULL))?.count === 1) this.forget(textOf(NULL));
    this.waiting.clear();
    this.bytes -= this.waitingBytes;
    this.waitingBytes = 0;
  }

  private countValue(hash: number): void {
    const { counted } = this;
    if (!counted) return;
    const print = hash >>> 16 || 1;
    let slot = (hash >>> 0) % counted.length;
    for (; counted[slot] !== 0; slot = (slot + 1) % counted.length) if (counted[slot] === print) return;
    counted[slot] = print;
    if (++this.choices === MOST_VALUES) this.counted = undefined;
  }
}
