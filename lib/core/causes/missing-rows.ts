import { entryOf } from '../group-by';
import type { Side } from '../side';
import { isRareRun } from './chance';
import type { LoneRows } from './lone-rows';
import type { Match, Pattern } from './pattern';
import { RowSet } from './row-set';

const SHORTEST_RANGE = 3;
const QUOTED_RANGES = 3;
/** The marks of a run's rows. */
const [RANGE, NEWEST] = [1, 2];

/** An unbroken run, by its first and last row. */
export interface Run {
  first: number;
  last: number;
  length: number;
}

export interface SideExtent {
  side: Side;
  /** Keys of the side that has the rows. */
  keys: number;
  /** Whether the other side has no row at all. */
  otherIsEmpty: boolean;
  /** Whether no key of both sides follows the run that starts with this row. `last` is the last run of all. */
  isAtEnd: (first: number, last: Run) => Promise<boolean>;
}

function* runsOf(lone: LoneRows, open: Uint8Array): Generator<Run> {
  const starts = lone.starts.mark(new Uint8Array(open.length));
  let run: Run | undefined;
  for (const row of lone.rows) {
    if (run && (starts[row] || !open[row])) {
      yield run;
      run = undefined;
    }
    if (open[row]) run = { first: run?.first ?? row, last: row, length: (run?.length ?? 0) + 1 };
  }
  if (run) yield run;
}

/** Finds the unbroken runs, among the rows that are marked in `open`, that are too long to be an accident. */
export async function missingRowPatterns(
  lone: LoneRows,
  open: Uint8Array,
  { side, keys, otherIsEmpty, isAtEnd }: SideExtent,
): Promise<Match[]> {
  const firstsByLength = new Map<number, RowSet>();
  let last: Run | undefined;
  for (last of runsOf(lone, open)) entryOf(firstsByLength, last.length, () => new RowSet()).add(last.first);
  if (!last) return [];

  const marks = new Uint8Array(open.length);
  const quoted: number[] = [];
  let [missing, rangeCount] = [lone.rows.count(open), 0];
  let rows = Math.max(keys, missing);
  for (const [length, firsts] of [...firstsByLength].sort(([a], [b]) => b - a)) {
    for (const first of firsts) {
      const alone = length === missing;
      const isRange =
        otherIsEmpty ||
        (length >= SHORTEST_RANGE && (alone || isRareRun(length, missing, rows, rows - length + 1)));
      if (!otherIsEmpty && (isRange || first === last.first) && (await isAtEnd(first, last))) {
        // Rows that were added to the target follow its last key as a matter of course.
        const proven =
          isRange || (length > 1 ? alone || isRareRun(length, missing, rows, 10) : alone && rows > 1000);
        if (side === 'source' && proven) marks[first] = NEWEST;
      } else if (isRange) {
        marks[first] = RANGE;
        if (rangeCount++ < QUOTED_RANGES) quoted.push(first);
      }
      if (marks[first]) [missing, rows] = [missing - length, rows - length];
    }
  }

  const ranges = [];
  for (const run of runsOf(lone, open)) {
    marks.fill(marks[run.first] ?? 0, run.first, run.last + 1);
    const [first, last] = quoted.includes(run.first) ? [lone.find(run.first), lone.find(run.last)] : [];
    if (first && last) ranges.push({ first: first.key, last: last.key });
  }
  // A run that another cause has cut may have lost the keys at its ends, and a cause must name them.
  const from = lone.find(marks.indexOf(NEWEST))?.key;
  const patterns: [mark: number, Pattern | false | undefined][] = [
    [RANGE, ranges.length > 0 && { cause: 'KEY_RANGE_MISSING', ranges, rangeCount, everyRow: otherIsEmpty }],
    [NEWEST, from && { cause: 'NEWEST_ROWS_MISSING', from, byTime: false }],
  ];
  return patterns.flatMap(([mark, pattern]) =>
    pattern ? { pattern, rows: lone.rows.where(marks, mark) } : [],
  );
}
