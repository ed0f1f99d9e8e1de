import { z } from 'zod';
import { type Both, bothSchema, bothSides } from '../side';

/** What a scan counts besides differences. Tallies of key ranges add up to the run's. */
export const tallySchema = z.object({
  rows: bothSchema(z.number()),
  /** Tolerated values, by the index of the plan's column. JSON has null for a column with none. */
  tolerated: z.array(z.number().nullable().transform(Number)),
  /** Source rows that the entity filter excludes. */
  excluded: z.number(),
  /** Rows that take no place in the key order: excluded ones, repeats of a key, and NULL keys. */
  unplaced: bothSchema(z.number()),
});
export type Tally = z.infer<typeof tallySchema>;

export function emptyTally(): Tally {
  return { rows: { source: 0, target: 0 }, tolerated: [], excluded: 0, unplaced: { source: 0, target: 0 } };
}

/** How many keys of each side the scan has passed, and `ahead` more. */
export function placeOf({ rows, unplaced }: Tally, ahead = 0): Both<number> {
  return { source: rows.source - unplaced.source + ahead, target: rows.target - unplaced.target + ahead };
}

export function toleratedIn({ tolerated }: Tally): number {
  return tolerated.reduce((sum, count) => sum + count, 0);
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
