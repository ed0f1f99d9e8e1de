import { at } from '../at';
import { isNull, type Value } from '../values/value';
import { cellClues } from './cell-clues';
import { LOG_TOLERATED, logWays } from './chance';
import type { ColumnFacts } from './column-facts';
import { isMultiple, isNear, isNumeral } from './numerals';
import { Overwrites } from './overwrites';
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
/** A column with fewer values than this may hold codes. */
const FEW_CODES = 12;
/** A column has a few constants at most, such as a summer and a winter shift. With more, the amount simply varies. */
const MOST_CONSTANTS = 3;
/** Causes that claim one amount, length or default for all of their rows. */
const CONSTANT_CAUSES = ['TIME_SHIFT', 'SCALED', 'TRUNCATED', 'NULL_REPLACED'] as const;
/** Causes that one or two codes of a mapping may fit by accident. */
const ACCIDENTAL_CAUSES = new Set<CellPattern['cause']>(['SCALED', 'TRUNCATED', 'ROUNDED']);

interface Candidate {
  first: Clue;
  cells: number[];
  /** For each cell, the logarithms of its clue's two chances. */
  weights: number[];
  poolWeights: number[];
  enough: number;
  samples: Set<string>;
}

interface Claim {
  pattern: CellPattern;
  cells: number[];
  /** How many different observations it rests on. */
  samples?: number;
}

const bitOf = (pool: Pool): number => 1 << pools.indexOf(pool);
const [NEAR, MULTIPLE] = [bitOf('near'), bitOf('multiple')];

function shapeOf(source: string, target: string): number {
  return (isNear(source, target) ? NEAR : 0) | (isMultiple(source, target) ? MULTIPLE : 0);
}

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
  private readonly overwrites = new Overwrites();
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
    this.shapes.push(numeric ? shapeOf(source.value, target.value) : 0);
    for (const clue of clues ?? cellClues(source, target, numeric, this.facts)) this.note(cell, clue);
    if (!clues) this.pairs.add(cell, source, target);
    this.overwrites.add(cell, source, target);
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
    this.forgetVarying();
    const atFirst = this.rows.map((row) => !taken.has(row));
    const open = [...atFirst];
    let claims: Claim[] = [];
    const claim = (found: Claim): void => {
      for (const cell of found.cells) open[cell] = false;
      claims.push(found);
    };
    const claimAll = (widest: () => Claim | undefined): void => {
      for (let best; claims.length < MOST_PATTERNS && (best = widest());) claim(best);
    };
    claimAll(() => this.widestProven(open));

    const doubtful =
      claims.length + Number(open.includes(true)) > 1 &&
      claims.every(({ pattern, samples = 0 }) => ACCIDENTAL_CAUSES.has(pattern.cause) && samples <= 2);
    const whole = doubtful ? await this.pairs.mapping(atFirst, countRows) : undefined;
    const replaces = whole?.cells.length === atFirst.filter(Boolean).length;
    if (replaces) claims = [];
    const mapping = replaces ? whole : await this.pairs.mapping(open, countRows);
    // A few values that became one may be only the most common of many that did.
    if (mapping && !mapping.toOne) claim(mapping);
    claimAll(() => this.overwrites.widest(open));
    if (mapping?.cells.every((cell) => open[cell])) claim(mapping);
    claimAll(() => this.widestProven(open));
    return {
      patterns: claims.map(({ pattern, cells }) => ({
        pattern,
        rows: cells.map((cell) => at(this.rows, cell)),
      })),
      unexplained: this.rows.filter((_, cell) => open[cell]),
    };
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

  /** Forgets the amounts that are merely some of many which are about as common. */
  private forgetVarying(): void {
    for (const cause of CONSTANT_CAUSES) {
      const rivals = [...this.candidates]
        .filter(([, { first }]) => first.pattern.cause === cause)
        .sort(([, a], [, b]) => b.cells.length - a.cells.length);
      if (rivals.length <= MOST_CONSTANTS) continue;
      // One cell may fit several lengths or factors, and counts for the widest.
      const counted = new Set<number>();
      const shares = rivals.map(([, { cells }]) => {
        const before = counted.size;
        for (const cell of cells) counted.add(cell);
        return counted.size - before;
      });
      const common = at(
        shares.toSorted((a, b) => b - a),
        MOST_CONSTANTS,
      );
      if (common < 2) continue;
      for (const [name, { cells }] of rivals) if (cells.length <= common * 4) this.candidates.delete(name);
    }
  }

  private widestProven(open: readonly boolean[]): Claim | undefined {
    if (this.candidates.size === 0) return undefined;
    const shapes = this.shapes.filter((_, cell) => open[cell]);
    const poolSizes = new Map<Pool, number>();
    const sizeOf = (pool: Pool): number => {
      const bit = bitOf(pool);
      if (!poolSizes.has(pool)) poolSizes.set(pool, shapes.filter((shape) => shape & bit).length);
      return poolSizes.get(pool) ?? 0;
    };

    let best: Claim | undefined;
    for (const { first, cells: all, weights, poolWeights, enough, samples } of this.candidates.values()) {
      if (all.length <= (best?.cells.length ?? 0) || samples.size < (first.leastSamples ?? 0)) continue;
      if (first.mayBeCode && samples.size < Math.min(FEW_CODES, all.length / 2 + 1)) continue;
      const cells = all.filter((cell) => open[cell]);
      if (cells.length <= (best?.cells.length ?? 0)) continue;
      const standsOut = (among: number, logs: number[], cost = first.cost ?? 1): boolean =>
        logs.reduce(
          (sum, log, index) => (open[at(all, index)] ? sum + log : sum),
          logWays(among, cells.length) + Math.log(cost),
        ) <= LOG_TOLERATED;
      const proven =
        (cells.length === shapes.length && cells.length >= enough) ||
        (standsOut(shapes.length, weights) &&
          (!first.among || standsOut(sizeOf(first.among.pool), poolWeights, first.among.cost)));
      if (proven) best = { pattern: first.pattern, cells, samples: samples.size };
    }
    return best;
  }
}
