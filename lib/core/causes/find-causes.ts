import { keepsPart } from '../compare/clip';
import type { Difference, DifferenceType } from '../run/difference';
import { type Both, bothSides, otherSide, type Side, sides } from '../side';
import type { Row } from '../values/value';
import { isRareRun } from './chance';
import { changedKeys } from './changed-keys';
import { ColumnEvidence } from './column-evidence';
import type { ColumnFacts } from './column-facts';
import { type KeySpan, KeySpreader } from './key-spread';
import { type LoneRow, missingRowPatterns } from './missing-rows';
import type { Match } from './pattern';
import type { NewerRows } from './row-ages';
import { Swaps } from './swaps';
import type { CountRows } from './value-mapping';

export interface Cause extends Match {
  type: DifferenceType;
  columns: string[];
}

export interface Findings {
  causes: Cause[];
  spans: KeySpan[];
}

/** What a scan passed of one slice. */
export interface SliceExtent {
  index: number;
  keys: Both<number>;
  /** False when the run stopped at its limit before the slice's end. */
  done: boolean;
}

/** Questions that only the tables can answer. An answer that cannot be had proves nothing. */
export interface Witness {
  countRows(column: string): CountRows;
  /** Whether the target is known to have no key after this source key. */
  endsBefore(key: Row): Promise<boolean>;
  newerThanTarget(): Promise<NewerRows | undefined>;
}

export interface RunFacts {
  columns: ReadonlyMap<string, ColumnFacts>;
  /** In key order. */
  slices: readonly SliceExtent[];
  /** Rows on each side, scanned or not. */
  totals: Both<number>;
}

const LONE_TYPES = { source: 'MISSING_IN_TARGET', target: 'MISSING_IN_SOURCE' } as const;
/** After a scan that stopped at its limit, the target is asked about no more than this many runs of missing rows. */
const MOST_QUESTIONS = 40;

/** Takes a run's differences once, in the order of their listing, and groups them by cause. */
export class CauseFinder {
  private readonly columns = new Map<string, ColumnEvidence>();
  private readonly swaps = new Swaps();
  private readonly lone = bothSides((): LoneRow[] => []);
  private readonly sourceKeys = new Map<number, Row>();
  private readonly others = new Map<DifferenceType, number[]>();
  private readonly starts = new Map<number, Both<number>>();
  private readonly ends: Both<number> = { source: 0, target: 0 };
  private readonly spreader: KeySpreader;
  private count = 0;

  constructor(private readonly facts: RunFacts) {
    for (const { index, keys, done } of facts.slices) {
      this.starts.set(index, { ...this.ends });
      // The unread rest of a slice takes a place, so that no run of rows reaches across it.
      for (const side of sides) this.ends[side] += keys[side] + Number(!done);
    }
    this.spreader = new KeySpreader(Math.ceil((this.ends.source + this.ends.target) / 2));
  }

  add(difference: Difference, slice: number): void {
    const row = this.count++;
    const { type, key, place, locator } = difference;
    const start = this.starts.get(slice);
    const ranks = place &&
      start && { source: start.source + place.source, target: start.target + place.target };
    if (ranks) this.spreader.add(row, type, key, (ranks.source + ranks.target) / 2);
    if (type === 'ROW_MISMATCH') return this.addCells(row, difference);

    if (!this.others.has(type)) this.others.set(type, []);
    this.others.get(type)?.push(row);
    const side = sides.find((one) => LONE_TYPES[one] === type);
    if (!side || !ranks) return;
    const before = this.lone[side].at(-1);
    if (before?.rank !== ranks[side] - 1 && locator?.keys.source)
      this.sourceKeys.set(row, locator.keys.source);
    this.lone[side].push({ row, key, rank: ranks[side] });
  }

  /** The causes come widest first, and what is unexplained last. */
  async conclude(witness: Witness): Promise<Findings> {
    const causes = [...(await this.cellCauses(witness)), ...(await this.rowCauses(witness))];
    const last = ({ pattern }: Cause): number => Number(pattern.cause === 'UNEXPLAINED');
    return {
      causes: causes
        .filter(({ rows }) => rows.length > 0)
        .sort((a, b) => last(a) - last(b) || b.rows.length - a.rows.length),
      spans: this.spreader.spans,
    };
  }

  private addCells(row: number, { columnDiffs, clues }: Difference): void {
    this.swaps.add(row, columnDiffs);
    for (const diff of columnDiffs) {
      const { column, sourceValue, targetValue, expectedValue } = diff;
      const facts = this.facts.columns.get(column);
      if (facts && !this.columns.has(column)) this.columns.set(column, new ColumnEvidence(facts));
      const source = expectedValue ?? sourceValue;
      const ofWhole = keepsPart(diff) ? (clues?.find(([name]) => name === column)?.[1] ?? []) : undefined;
      this.columns.get(column)?.add(row, source, targetValue, ofWhole);
    }
  }

  private async cellCauses(witness: Witness): Promise<Cause[]> {
    const type = 'ROW_MISMATCH';
    const swaps = this.swaps.conclude((column) => this.columns.get(column)?.rows ?? []);
    const causes = swaps.map((swap): Cause => ({ pattern: { cause: 'COLUMNS_SWAPPED' }, type, ...swap }));
    for (const [column, evidence] of this.columns) {
      const swapped = new Set(swaps.flatMap(({ columns, rows }) => (columns.includes(column) ? rows : [])));
      const { patterns, unexplained } = await evidence.conclude(swapped, witness.countRows(column));
      for (const found of [...patterns, { pattern: { cause: 'UNEXPLAINED' } as const, rows: unexplained }])
        causes.push({ ...found, type, columns: [column] });
    }
    return causes;
  }

  private async rowCauses(witness: Witness): Promise<Cause[]> {
    const causes = changedKeys(this.lone).flatMap(({ pattern, column, rows }) =>
      sides.map((side): Cause => ({
        pattern,
        type: LONE_TYPES[side],
        columns: [column],
        rows: rows[side].sort((a, b) => a - b),
      })),
    );
    const paired = new Set(causes.flatMap(({ rows }) => rows));
    for (const side of sides) this.lone[side] = this.lone[side].filter(({ row }) => !paired.has(row));
    for (const [type, listed] of this.others) {
      const all = listed.filter((row) => !paired.has(row));
      const side = sides.find((one) => LONE_TYPES[one] === type);
      const byKey = side ? await this.keyPatterns(side, this.lone[side], witness) : [];
      const settled = byKey.some(({ pattern }) => pattern.cause === 'NEWEST_ROWS_MISSING');
      const found =
        (side === 'source' &&
          !settled &&
          paired.size === 0 &&
          (await this.timePatterns(all.length, witness))) ||
        byKey;
      const explained = new Set(found.flatMap(({ rows }) => rows));
      const rest: Match = {
        pattern: { cause: 'UNEXPLAINED' },
        rows: all.filter((row) => !explained.has(row)),
      };
      causes.push(...[...found, rest].map((match) => ({ ...match, type, columns: [] })));
    }
    return causes;
  }

  /** The rows that are newest by a date, with the key ranges among the others. */
  private async timePatterns(missing: number, witness: Witness): Promise<Match[] | undefined> {
    const newer = await witness.newerThanTarget();
    const rows = Math.max(missing, this.facts.totals.source);
    if (!newer || (newer.rows.length < missing && !isRareRun(newer.rows.length, missing, rows, 10)))
      return undefined;
    const taken = new Set(newer.rows);
    const others = this.lone.source.filter(({ row }) => !taken.has(row));
    return [
      { pattern: { cause: 'NEWEST_ROWS_MISSING', from: newer.from, byTime: true }, rows: newer.rows },
      ...(await this.keyPatterns('source', others, witness)),
    ];
  }

  private keyPatterns(side: Side, lone: readonly LoneRow[], witness: Witness): Promise<Match[]> {
    const { slices, totals } = this.facts;
    const whole = slices.every(({ done }) => done);
    let questions = MOST_QUESTIONS;
    return missingRowPatterns(lone, {
      side,
      keys: this.ends[side],
      otherIsEmpty: totals[otherSide(side)] === 0,
      isAtEnd: async (run) => {
        if (whole) return run.at(-1)?.rank === this.ends[side] - 1;
        const first = this.sourceKeys.get(run[0]?.row ?? -1);
        return first !== undefined && questions-- > 0 && witness.endsBefore(first);
      },
    });
  }
}
