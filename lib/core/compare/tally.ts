import { type Both, bothSides } from '../side';

/** What a scan counts besides differences. Tallies of key ranges add up to the run's. */
export interface Tally {
  rows: Both<number>;
  /** Tolerated values, by the index of the plan's column. */
  tolerated: number[];
  /** Source rows that the entity filter excludes. */
  excluded: number;
  /** Rows that take no place in the key order: excluded ones, repeats of a key, and NULL keys. */
  unplaced: Both<number>;
}

export function emptyTally(): Tally {
  return { rows: { source: 0, target: 0 }, tolerated: [], excluded: 0, unplaced: { source: 0, target: 0 } };
}

/** How many keys of each side the scan has passed, and `ahead` more. */
export function placeOf({ rows, unplaced }: Tally, ahead = 0): Both<number> {
  return { source: rows.source - unplaced.source + ahead, target: rows.target - unplaced.target + ahead };
}

/** A tally that was stored has null for a column with none. */
export function toleratedIn({ tolerated }: { tolerated: readonly (number | null)[] }): number {
  return tolerated.reduce<number>((sum, count) => sum + (count ?? 0), 0);
}

export function addTallies(a: Tally, b: Tally): Tally {
  return {
    rows: bothSides((side) => a.rows[side] + b.rows[side]),
    tolerated: Array.from(
      { length: Math.max(a.tolerated.length, b.tolerated.length) },
      (_, index) => (a.tolerated[index] ?? 0) + (b.tolerated[index] ?? 0),
    ),
    excluded: a.excluded + b.excluded,
    unplaced: bothSides((side) => a.unplaced[side] + b.unplaced[side]),
  };
}
