import { at } from '../at';
import { isNull, type Value } from '../values/value';
import { cellClues } from './cell-clues';
import { LOG_TOLERATED, logWays } from './chance';
import type { ColumnFacts } from './column-facts';
import { isNear, isNumeral } from './numerals';
import { type CellPattern, type Clue, type Match, type Pool, pools } from './pattern';
import { type Factor, type NumberPair, scalingClue, withProposedFactors } from './scaling';
import { type CountRows, ValuePairs } from './value-mapping';

/** Past this many patterns, those that only one cell fits are forgotten. */
const MOST_CANDIDATES = 2048;
const MOST_PATTERNS = 12;
const RECENT_PATTERNS = 4;
const KEPT_SAMPLES = 64;
const NUMBERS_AT_ONCE = 8192;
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
const NEAR = bitOf('near');

function samePattern(a: CellPattern, b: CellPattern): boolean {
  for (const field in a) if (a[field as 'cause'] !== b[field as 'cause']) return false;
  return true;
}

/** Gathers what one column's differing cells say, in little memory, and decides which patterns that proves. */
export class ColumnEvidence {
  /** The difference that each cell belongs to. */
  readonly rows: number[] = [];
  private readonly shapes: number[] = [];
  private readonly candidates = new Map<string, Candidate>();
  private readonly pairs = new ValuePairs();
  /** Neighbouring cells tend to fit the same few patterns, which are then found without naming them. */
  private recent: Candidate[] = [];
  private numbers: (NumberPair & { cell: number })[] = [];
  private factors: Factor[] = [];
  private forgetAt = MOST_CANDIDATES;

  constructor(private readonly facts: ColumnFacts) {}

  /** `clues` stands in for values that were clipped. */
  add(row: number, source: Value, target: Value, clues?: Clue[]): void {
    const cell = this.rows.push(row) - 1;
    const numeric = !clues && !isNull(source) && !isNull(target) && isNumeral(source) && isNumeral(target);
    this.shapes.push(numeric && isNear(source.value, target.value) ? NEAR : 0);
    for (const clue of clues ?? cellClues(source, target, numeric, this.facts)) this.note(cell, clue);
    if (!clues) this.pairs.add(cell, source, target);
    if (
      numeric &&
      this.numbers.push({ source: source.value, target: target.value, cell }) === NUMBERS_AT_ONCE
    )
      this.noteFactors();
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

  private candidateFor(clue: Clue): Candidate {
    for (const known of this.recent) if (samePattern(clue.pattern, known.first.pattern)) return known;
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
    if (this.recent.unshift(candidate) > RECENT_PATTERNS) this.recent.pop();
    return candidate;
  }

  private note(cell: number, clue: Clue): void {
    const candidate = this.candidateFor(clue);
    const { samples } = candidate;
    const seen = samples.size;
    const repeats =
      clue.sample !== undefined && seen < KEPT_SAMPLES && samples.add(clue.sample).size === seen;
    candidate.cells.push(cell);
    candidate.weights.push(Math.log(repeats ? Math.max(REPEAT_CHANCE, clue.chance) : clue.chance));
    candidate.enough = Math.min(candidate.enough, clue.enough ?? Infinity);
    if (!clue.among) return;
    candidate.poolWeights.push(Math.log(clue.among.chance));
    this.shapes[cell] = at(this.shapes, cell) | bitOf(clue.among.pool);
  }

  private forgetLoneCandidates(): void {
    for (const [name, { cells }] of this.candidates) if (cells.length === 1) this.candidates.delete(name);
    this.recent = [];
    this.forgetAt = this.candidates.size + MOST_CANDIDATES;
  }

  private noteFactors(): void {
    this.factors = withProposedFactors(this.factors, this.numbers, this.facts.floatDigits);
    for (const factor of this.factors) {
      for (const pair of this.numbers) {
        const clue = scalingClue(pair, factor, this.facts.floatDigits);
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
