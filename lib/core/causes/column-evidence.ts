import { at } from '../at';
import { isNull, type Value } from '../values/value';
import { cellClues, readNumbers } from './cell-clues';
import { LOG_TOLERATED, logWays } from './chance';
import type { ColumnFacts } from './column-facts';
import { type CellPattern, type Clue, type Match, type Pool, pools } from './pattern';
import { isNear } from './rounding';
import {
  type Factor,
  mayBeScaled,
  type NumberPair,
  scalingClue,
  vouchedPlaces,
  withProposedFactors,
} from './scaling';
import { type CountRows, ValuePairs } from './value-mapping';

/** Past this many patterns, those that only one cell fits are forgotten. */
const MOST_CANDIDATES = 2048;
const MOST_PATTERNS = 12;
const KEPT_SAMPLES = 64;
const NUMBERS_AT_ONCE = 2048;
const REPEAT_CHANCE = 0.2;

interface Candidate {
  first: Clue;
  cells: number[];
  /** For each cell, the logarithms of its clue's two chances. */
  weights: number[];
  poolWeights: number[];
  enough: number;
  samples: Set<string>;
}

const bitOf = (pool: Pool): number => 1 << pools.indexOf(pool);

/** Gathers what one column's differing cells say, in little memory, and decides which patterns that proves. */
export class ColumnEvidence {
  /** The difference that each cell belongs to. */
  readonly rows: number[] = [];
  private readonly shapes: number[] = [];
  private readonly candidates = new Map<string, Candidate>();
  private readonly pairs = new ValuePairs();
  private numbers: (NumberPair & { cell: number })[] = [];
  private factors: Factor[] = [];
  private forgetAt = MOST_CANDIDATES;

  constructor(private readonly facts: ColumnFacts) {}

  /** `clues` stands in for values that were clipped. */
  add(row: number, source: Value, target: Value, clues?: Clue[]): void {
    const cell = this.rows.push(row) - 1;
    const numbers = clues ? undefined : readNumbers(source, target);
    this.shapes.push(numbers && isNear(numbers) ? bitOf('near') : 0);
    for (const clue of clues ?? cellClues(source, target, numbers, this.facts)) this.note(cell, clue);
    if (!clues) this.pairs.add(cell, source, target);
    if (!numbers || isNull(target) || !mayBeScaled(numbers)) return;
    const places = vouchedPlaces(target.value, numbers.target, this.facts.floatDigits);
    const pair = { source: numbers.source, target: numbers.target, places, cell };
    if (this.numbers.push(pair) === NUMBERS_AT_ONCE) this.noteFactors();
  }

  /** Gives each cell to one pattern at most, the widest first. `taken` rows are explained already. */
  async conclude(
    taken: ReadonlySet<number>,
    countRows: CountRows,
  ): Promise<{ patterns: Match[]; unexplained: number[] }> {
    this.noteFactors();
    const open = this.rows.map((row) => !taken.has(row));
    const patterns: Match[] = [];
    const claim = (found: { pattern: CellPattern; cells: number[] }): void => {
      for (const cell of found.cells) open[cell] = false;
      patterns.push({ pattern: found.pattern, rows: found.cells.map((cell) => at(this.rows, cell)) });
    };
    const claimProven = (): void => {
      for (let best; patterns.length < MOST_PATTERNS && (best = this.widestProven(open));) claim(best);
    };
    claimProven();
    const mapping = await this.pairs.mapping(open, countRows);
    if (mapping) {
      claim(mapping);
      claimProven();
    }
    return { patterns, unexplained: this.rows.filter((_, cell) => open[cell]) };
  }

  private note(cell: number, clue: Clue): void {
    const name = JSON.stringify(clue.pattern);
    let candidate = this.candidates.get(name);
    if (!candidate) {
      if (this.candidates.size >= this.forgetAt) this.forgetLoneCandidates();
      candidate = {
        first: clue,
        cells: [],
        weights: [],
        poolWeights: [],
        enough: Infinity,
        samples: new Set(),
      };
      this.candidates.set(name, candidate);
    }
    const { samples } = candidate;
    const repeats = clue.sample !== undefined && samples.has(clue.sample);
    if (clue.sample !== undefined && samples.size < KEPT_SAMPLES) samples.add(clue.sample);
    candidate.cells.push(cell);
    candidate.weights.push(Math.log(repeats ? Math.max(REPEAT_CHANCE, clue.chance) : clue.chance));
    candidate.enough = Math.min(candidate.enough, clue.enough ?? Infinity);
    if (!clue.among) return;
    candidate.poolWeights.push(Math.log(clue.among.chance));
    this.shapes[cell] = at(this.shapes, cell) | bitOf(clue.among.pool);
  }

  private forgetLoneCandidates(): void {
    for (const [name, { cells }] of this.candidates) if (cells.length === 1) this.candidates.delete(name);
    this.forgetAt = this.candidates.size + MOST_CANDIDATES;
  }

  private noteFactors(): void {
    this.factors = withProposedFactors(this.factors, this.numbers);
    for (const factor of this.factors) {
      for (const pair of this.numbers) {
        const clue = scalingClue(pair, factor);
        if (clue) this.note(pair.cell, clue);
      }
    }
    this.numbers = [];
  }

  private widestProven(open: readonly boolean[]): { pattern: CellPattern; cells: number[] } | undefined {
    if (this.candidates.size === 0) return undefined;
    const shapes = this.shapes.filter((_, cell) => open[cell]);
    const poolSizes = new Map<Pool, number>();
    const sizeOf = (pool: Pool): number => {
      const bit = bitOf(pool);
      if (!poolSizes.has(pool)) poolSizes.set(pool, shapes.filter((shape) => shape & bit).length);
      return poolSizes.get(pool) ?? 0;
    };

    let best: { pattern: CellPattern; cells: number[] } | undefined;
    for (const { first, cells: all, weights, poolWeights, enough, samples } of this.candidates.values()) {
      if (all.length <= (best?.cells.length ?? 0) || samples.size < (first.leastSamples ?? 0)) continue;
      const cells = all.filter((cell) => open[cell]);
      if (cells.length <= (best?.cells.length ?? 0)) continue;
      const standsOut = (among: number, logs: number[]): boolean =>
        logs.reduce(
          (sum, log, index) => (open[at(all, index)] ? sum + log : sum),
          logWays(among, cells.length) + Math.log(first.cost ?? 1),
        ) <= LOG_TOLERATED;
      const proven =
        (cells.length === shapes.length && cells.length >= enough) ||
        (standsOut(shapes.length, weights) &&
          (!first.among || standsOut(sizeOf(first.among.pool), poolWeights)));
      if (proven) best = { pattern: first.pattern, cells };
    }
    return best;
  }
}
