import { type Both, bothSides } from '../side';

/** What a scan counts besides differences. Tallies of key ranges add up to the run's. */
export interface Tally {
  rows: Both<number>;
  /** Tolerated values, by the index of the plan's column. */
  tolerated: number[];
  /** Source rows that the entity filter excludes. */
  excluded: number;
}

export function emptyTally(): Tally {
  return { rows: { source: 0, target: 0 }, tolerated: [], excluded: 0 };
}

export function addTallies(a: Tally, b: Tally): Tally {
  return {
    rows: bothSides((side) => a.rows[side] + b.rows[side]),
    tolerated: Array.from(
      { length: Math.max(a.tolerated.length, b.tolerated.length) },
      (_, index) => (a.tolerated[index] ?? 0) + (b.tolerated[index] ?? 0),
    ),
    excluded: a.excluded + b.excluded,
  };
}
