import type { Candidates } from './candidates';
import type { Holder } from './groups';
import { isMultiple } from './numerals';
import { RowSet } from './row-set';
import { type Factor, type NumberPair, scalingClue, withProposedFactors } from './scaling';

const NUMBERS_AT_ONCE = 8192;
const PROPOSERS = 64;

/** A factor is suggested by several rows, so a column's numbers wait and are tried in batches. */
export class NumberBatch implements Holder {
  readonly multiples = new RowSet();
  count = 0;
  bytes = 0;
  private numbers: (NumberPair & { row: number })[] = [];
  private factors: Factor[] | undefined;

  constructor(
    private readonly candidates: Candidates,
    private readonly floatDigits: number | null,
  ) {}

  add(pair: NumberPair & { row: number }): void {
    this.bytes += 100 + pair.source.length + pair.target.length;
    if ((this.count = this.numbers.push(pair)) === NUMBERS_AT_ONCE) this.flush();
  }

  /** Small batches come often, so after the first only a few of their rows are asked. */
  shrink(): void {
    this.flush(this.factors && Math.min(this.count, 4 + this.count / 128));
  }

  flush(proposers = this.count <= PROPOSERS * 4 ? this.count : PROPOSERS): void {
    const { numbers, floatDigits } = this;
    const scaled = new Set<number>();
    this.factors = withProposedFactors(this.factors ?? [], numbers, proposers, floatDigits);
    for (const factor of this.factors) {
      for (const pair of numbers) {
        const clue = scalingClue(pair, factor, floatDigits);
        if (clue) this.candidates.note(pair.row, clue);
        if (clue?.among) scaled.add(pair.row);
      }
    }
    for (const { source, target, row } of numbers)
      if (scaled.has(row) || isMultiple(source, target)) this.multiples.add(row);
    [this.numbers, this.count, this.bytes] = [[], 0, 0];
  }
}
