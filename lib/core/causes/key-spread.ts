import type { DifferenceType } from '../run/difference';
import type { KeyBounds, KeyValues } from './pattern';
import { RowSet } from './row-set';

const MOST_PARTS = 40;

/** The differences of one type in one of the equal parts of the key order. */
export interface KeySpan extends KeyBounds {
  part: number;
  parts: number;
  type: DifferenceType;
  rows: RowSet;
}

/** Sorts differences, given in key order, into equal parts of `keys` keys. */
export class KeySpreader {
  private readonly byPlace = new Map<string, KeySpan>();
  private readonly parts: number;
  private latest: KeySpan | undefined;

  constructor(private readonly keys: number) {
    this.parts = Math.max(1, Math.min(MOST_PARTS, keys));
  }

  get spans(): KeySpan[] {
    return [...this.byPlace.values()];
  }

  add(row: number, type: DifferenceType, key: KeyValues, rank: number): void {
    const { parts } = this;
    const part = Math.min(parts - 1, Math.floor((rank * parts) / Math.max(1, this.keys)));
    const span =
      this.latest?.part === part && this.latest.type === type ? this.latest : this.byPlace.get(type + part);
    this.latest = span ?? { part, parts, type, first: key, last: key, rows: new RowSet() };
    if (!span) this.byPlace.set(type + part, this.latest);
    this.latest.rows.add(row);
    this.latest.last = key;
  }
}
