import { at } from '../at';
import type { Side } from '../side';
import { isRareRun } from './chance';
import type { KeyValues, Match, Pattern } from './pattern';

const SHORTEST_RANGE = 3;
const QUOTED_RANGES = 3;

/** A row that only one side has. */
export interface LoneRow {
  row: number;
  key: KeyValues;
  /** How many keys of its own side come before it. Neighbours differ by one, whatever gaps the keys have. */
  rank: number;
}

export interface SideExtent {
  side: Side;
  /** Keys of the side that has the rows. */
  keys: number;
  /** Whether the other side has no row at all. */
  otherIsEmpty: boolean;
  /** Whether no key of both sides follows this unbroken run of rows. */
  isAtEnd: (run: readonly LoneRow[]) => Promise<boolean>;
}

function runsOf(rows: readonly LoneRow[]): LoneRow[][] {
  const runs: LoneRow[][] = [];
  rows.forEach((row, index) => {
    if (rows[index - 1]?.rank === row.rank - 1) runs.at(-1)?.push(row);
    else runs.push([row]);
  });
  return runs;
}

/** Finds the unbroken runs, among rows in key order, that are too long to be an accident. */
export async function missingRowPatterns(
  lone: readonly LoneRow[],
  { side, keys, otherIsEmpty, isAtEnd }: SideExtent,
): Promise<Match[]> {
  const ranges: LoneRow[][] = [];
  const newest: LoneRow[][] = [];
  const runs = runsOf(lone);
  const last = runs.at(-1);
  let [missing, rows] = [lone.length, Math.max(keys, lone.length)];
  const take = (run: LoneRow[], into: LoneRow[][]): void => {
    into.push(run);
    missing -= run.length;
    rows -= run.length;
  };

  for (const run of runs.toSorted((a, b) => b.length - a.length)) {
    const { length } = run;
    const alone = length === missing;
    const isRange =
      otherIsEmpty ||
      (length >= SHORTEST_RANGE && (alone || isRareRun(length, missing, rows, rows - length + 1)));
    if (!otherIsEmpty && (isRange || run === last) && (await isAtEnd(run))) {
      // Rows that were added to the target follow its last key as a matter of course.
      const proven =
        isRange || (length > 1 ? alone || isRareRun(length, missing, rows, 10) : alone && rows > 1000);
      if (side === 'source' && proven) take(run, newest);
    } else if (isRange) {
      take(run, ranges);
    }
  }

  const rowsOf = (found: LoneRow[][]): number[] => found.flatMap((run) => run.map(({ row }) => row));
  const inOrder = (found: LoneRow[][]): LoneRow[][] =>
    found.toSorted((a, b) => at(a, 0).rank - at(b, 0).rank);
  const range: Pattern = {
    cause: 'KEY_RANGE_MISSING',
    ranges: inOrder(ranges.slice(0, QUOTED_RANGES)).map((run) => ({
      first: at(run, 0).key,
      last: at(run, run.length - 1).key,
    })),
    rangeCount: ranges.length,
    everyRow: otherIsEmpty,
  };
  const from = inOrder(newest)[0]?.[0]?.key;
  return [
    ...(ranges.length > 0 ? [{ pattern: range, rows: rowsOf(ranges) }] : []),
    ...(from
      ? [{ pattern: { cause: 'NEWEST_ROWS_MISSING', from, byTime: false } as const, rows: rowsOf(newest) }]
      : []),
  ];
}
