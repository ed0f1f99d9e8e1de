import { keepsPart } from '../compare/clip';
import { entryOf } from '../group-by';
import type { Difference, DifferenceType } from '../run/difference';
import { type Both, bothSides, otherSide, type Side, sides } from '../side';
import type { Row } from '../values/value';
import { isRareRun } from './chance';
import { ChangedKeys } from './changed-keys';
import { ColumnEvidence } from './column-evidence';
import type { ColumnFacts } from './column-facts';
import { fitWithin, type Holder } from './groups';
import { type KeySpan, KeySpreader } from './key-spread';
import { LoneRows } from './lone-rows';
import { missingRowPatterns } from './missing-rows';
import type { Match } from './pattern';
import type { NewerRows } from './row-ages';
import { RowSet } from './row-set';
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
/** For the evidence of all columns and the kept keys together. It is weighed again after every so many cells. */
const BUDGET_BYTES = 22 << 20;
const CELLS_UNWEIGHED = 2048;

/** Takes a run's differences once, in the order of their listing, and groups them by cause. */
export class CauseFinder {
  private readonly columns = new Map<string, ColumnEvidence>();
  private readonly swaps = new Swaps();
  private readonly holders: Holder[] = [this.swaps];
  private readonly lone = bothSides(() => new LoneRows());
  private readonly changedKeys = new ChangedKeys();
  private readonly others = new Map<DifferenceType, RowSet>();
  private readonly starts = new Map<number, Both<number>>();
  private readonly ends: Both<number> = { source: 0, target: 0 };
  private readonly spreader: KeySpreader;
  private readonly whole: boolean;
  private count = 0;
  private cells = 0;

  constructor(private readonly facts: RunFacts) {
    for (const { index, keys, done } of facts.slices) {
      this.starts.set(index, { ...this.ends });
      // The unread rest of a slice takes a place, so that no run of rows reaches across it.
      for (const side of sides) this.ends[side] += keys[side] + Number(!done);
    }
    this.whole = facts.slices.every(({ done }) => done);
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

    entryOf(this.others, type, () => new RowSet()).add(row);
    const side = sides.find((one) => LONE_TYPES[one] === type);
    if (!side || !ranks) return;
    const lone = this.lone[side];
    lone.add({ row, key, sourceKey: this.whole ? undefined : locator?.keys.source }, ranks[side]);
    if (!lone.isFull) return;
    this.changedKeys.pair(this.lone);
    lone.settle();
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
      const source = expectedValue ?? sourceValue;
      const ofWhole = keepsPart(diff) ? (clues?.find(([name]) => name === column)?.[1] ?? []) : undefined;
      this.evidenceOf(column)?.add(row, source, targetValue, ofWhole);
      if (++this.cells % CELLS_UNWEIGHED > 0) continue;
      const keys = this.lone.source.bytes + this.lone.target.bytes;
      // Even what is worth keeping grows with the rows.
      fitWithin(BUDGET_BYTES - keys + row * 2, this.holders);
    }
  }

  private evidenceOf(column: string): ColumnEvidence | undefined {
    const known = this.columns.get(column);
    const facts = !known && this.facts.columns.get(column);
    if (!facts) return known;
    const evidence = new ColumnEvidence(facts);
    this.columns.set(column, evidence);
    this.holders.push(...evidence.holders);
    return evidence;
  }

  private async cellCauses(witness: Witness): Promise<Cause[]> {
    const type = 'ROW_MISMATCH';
    const swaps = this.swaps.conclude(this.count, (column) => this.columns.get(column)?.rows ?? new RowSet());
    const causes = swaps.map((swap): Cause => ({ pattern: { cause: 'COLUMNS_SWAPPED' }, type, ...swap }));
    this.holders.length = 0;
    for (const [column, evidence] of this.columns) {
      const open = evidence.rows.mark(new Uint8Array(this.count));
      for (const { columns, rows } of swaps) if (columns.includes(column)) rows.mark(open, 0);
      for (const found of await evidence.conclude(open, witness.countRows(column)))
        causes.push({ ...found, type, columns: [column] });
      this.columns.delete(column);
    }
    return causes;
  }

  private async rowCauses(witness: Witness): Promise<Cause[]> {
    const open = new Uint8Array(this.count).fill(1);
    const causes: Cause[] = [];
    this.changedKeys.pair(this.lone);
    for (const { pattern, column, sets } of this.changedKeys.found.values()) {
      for (const rows of sets) rows.mark(open, 2);
      for (const side of sides) {
        const rows = this.lone[side].rows.where(open, 2);
        causes.push({ pattern, type: LONE_TYPES[side], columns: [column], rows });
      }
      for (const rows of sets) rows.mark(open, 0);
    }
    const paired = causes.length > 0;
    const left = bothSides((side) => this.lone[side].rows.count(open));
    // Rows whose partners were out of the search's reach would pass for a missing range.
    const unsearched = paired && sides.some((side) => this.lone[side].overflowed);
    for (const [type, listed] of this.others) {
      const side = sides.find((one) => LONE_TYPES[one] === type);
      const missing = side && !(unsearched && left[otherSide(side)] * 10 > left[side]);
      const byKey = missing ? await this.keyPatterns(side, open, witness) : [];
      const settled = byKey.some(({ pattern }) => pattern.cause === 'NEWEST_ROWS_MISSING');
      const mayBeByTime = side === 'source' && !settled && !paired;
      const found = (mayBeByTime && (await this.timePatterns(listed.length, open, witness))) || byKey;
      for (const { rows } of found) rows.mark(open, 0);
      const rest: Match = { pattern: { cause: 'UNEXPLAINED' }, rows: listed.where(open) };
      causes.push(...[...found, rest].map((match) => ({ ...match, type, columns: [] })));
    }
    return causes;
  }

  /** The rows that are newest by a date, with the key ranges among the others. */
  private async timePatterns(
    missing: number,
    open: Uint8Array,
    witness: Witness,
  ): Promise<Match[] | undefined> {
    const newer = await witness.newerThanTarget();
    const rows = Math.max(missing, this.facts.totals.source);
    if (!newer || (newer.rows.length < missing && !isRareRun(newer.rows.length, missing, rows, 10)))
      return undefined;
    return [
      { pattern: { cause: 'NEWEST_ROWS_MISSING', from: newer.from, byTime: true }, rows: newer.rows },
      ...(await this.keyPatterns('source', newer.rows.mark(open, 0), witness)),
    ];
  }

  private keyPatterns(side: Side, open: Uint8Array, witness: Witness): Promise<Match[]> {
    const lone = this.lone[side];
    let questions = MOST_QUESTIONS;
    return missingRowPatterns(lone, open, {
      side,
      keys: this.ends[side],
      otherIsEmpty: this.facts.totals[otherSide(side)] === 0,
      isAtEnd: async (first, last) => {
        if (this.whole)
          return first === last.first && last.last === lone.lastRow && lone.rank === this.ends[side] - 1;
        const key = side === 'source' && questions > 0 && lone.find(first)?.sourceKey;
        if (!key) return false;
        questions--;
        return witness.endsBefore(key);
      },
    });
  }
}
