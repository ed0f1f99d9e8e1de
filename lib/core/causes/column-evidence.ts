import { sumOf } from '../sum-of';
import { isNull, type Value } from '../values/value';
import { Candidates } from './candidates';
import { cellClues } from './cell-clues';
import type { ColumnFacts } from './column-facts';
import type { Holder } from './groups';
import { NumberBatch } from './number-batch';
import { isNear, isNumeral } from './numerals';
import { Overwrites } from './overwrites';
import type { CellPattern, Claim, Clue, Match, Pool } from './pattern';
import { RowSet } from './row-set';
import { type CountRows, ValuePairs } from './value-mapping';

const MOST_PATTERNS = 12;
/** Causes that one or two codes of a mapping may fit by accident. */
const ACCIDENTAL_CAUSES = new Set<CellPattern['cause']>(['SCALED', 'TRUNCATED', 'ROUNDED']);
/** A cell's mark is 1 while it is open, and then this plus the index of its claim. */
const CLAIMED = 2;

/** Gathers what one column's differing cells say, in little memory, and decides which patterns that proves. */
export class ColumnEvidence {
  /** The differences in which the column differs. */
  readonly rows = new RowSet();
  readonly holders: Holder[];
  private readonly candidates = new Candidates();
  private readonly pairs = new ValuePairs();
  private readonly overwrites = new Overwrites();
  private readonly numbers: NumberBatch;
  private readonly pools: Partial<Record<Pool, RowSet>>;

  constructor(private readonly facts: ColumnFacts) {
    this.numbers = new NumberBatch(this.candidates, facts.floatDigits);
    this.pools = { multiple: this.numbers.multiples };
    this.holders = [this.numbers, this.candidates, this.pairs, this.overwrites];
  }

  /** `clues` stands in for values that were clipped. */
  add(row: number, source: Value, target: Value, clues?: Clue[]): void {
    this.rows.add(row);
    const numeric = !clues && !isNull(source) && !isNull(target) && isNumeral(source) && isNumeral(target);
    if (numeric && isNear(source.value, target.value)) (this.pools.near ??= new RowSet()).add(row);
    for (const clue of clues ?? cellClues(source, target, numeric, this.facts)) {
      this.candidates.note(row, clue);
      if (clue.among) (this.pools[clue.among.pool] ??= new RowSet()).add(row);
    }
    if (!clues) this.pairs.add(row, source, target);
    this.overwrites.add(row, source, target);
    if (numeric) this.numbers.add({ source: source.value, target: target.value, row });
  }

  /** Gives each cell that is marked in `open` to one pattern, the widest first, or leaves it unexplained. */
  async conclude(open: Uint8Array, countRows: CountRows): Promise<Match[]> {
    this.numbers.flush();
    this.candidates.forgetVarying();
    const atFirst = open.slice();
    const all = this.rows.count(open);
    let claims: Claim[] = [];
    const left = (): number => claims.reduce((rest, { count }) => rest - count, all);
    const claim = (found: Claim): void => {
      for (const rows of found.sets) rows.where(open).mark(open, CLAIMED + claims.length);
      claims.push(found);
    };
    const claimAll = (widest: () => Claim | undefined): void => {
      for (let best; claims.length < MOST_PATTERNS && left() > 0 && (best = widest());) claim(best);
    };
    const widestProven = (): Claim | undefined => {
      const sizes: Partial<Record<Pool, number>> = {};
      const sizeOf = (pool: Pool): number => (sizes[pool] ??= this.pools[pool]?.count(open) ?? 0);
      return this.candidates.widest(open, left(), sizeOf);
    };
    claimAll(widestProven);

    const doubtful =
      claims.length + Number(left() > 0) > 1 &&
      claims.every(({ pattern, samples = 0 }) => ACCIDENTAL_CAUSES.has(pattern.cause) && samples <= 2);
    const whole = doubtful ? await this.pairs.mapping(atFirst, countRows) : undefined;
    const replaces = whole?.count === all;
    if (replaces) [claims, open] = [[], atFirst];
    const mapping = replaces ? whole : await this.pairs.mapping(open, countRows);
    // A few values that became one may be only the most common of many that did.
    if (mapping && !mapping.toOne) claim(mapping);
    claimAll(() => this.overwrites.widest(open, left()));
    if (mapping && sumOf(mapping.sets, (rows) => rows.count(open)) === mapping.count) claim(mapping);
    claimAll(widestProven);
    return [
      ...claims.map(({ pattern }, index) => ({ pattern, rows: this.rows.where(open, CLAIMED + index) })),
      { pattern: { cause: 'UNEXPLAINED' }, rows: this.rows.where(open) },
    ];
  }
}
