import type { Side } from '../side';
import { sumOf } from '../sum-of';
import { isNull, type Value } from '../values/value';
import { LONGEST_QUOTED } from './cell-clues';
import { Groups, type Held } from './groups';
import type { Claim } from './pattern';
import { RowSet } from './row-set';

/** A column with more values than this holds no codes. */
const MOST_SOURCES = 512;
const MOST_TARGETS = 16;
/** Several values that all became one were overwritten, not mapped. */
export const MOST_MERGED = 3;

/**
 * How many source rows hold one of the values, which are given as `side` spells them. It need
 * not count beyond `limit`, and gives undefined when it cannot tell.
 */
export type CountRows = (side: Side, values: Value[], limit: number) => Promise<number | undefined>;

interface Source extends Held {
  source: Value;
  targets: { target: Value; rows: RowSet }[];
  /** Its rows whose target value is not listed. */
  rest: RowSet;
}

interface Pair {
  source: Value;
  target: Value;
  rows: RowSet;
  /** How many of the rows are open. */
  count: number;
  /** Open cells of the same source value that became something else. */
  others: number;
}

export const textOf = (value: Value): string => (isNull(value) ? '\0' : value.value);

/** What each source value of a column became on the target. */
export class ValuePairs extends Groups<Source> {
  private room = MOST_SOURCES;

  add(row: number, source: Value, target: Value): void {
    if (isNull(source) || source.value.length > LONGEST_QUOTED || source.type === 'Digest') return;
    let seen = this.get(source.value);
    if (!seen && this.size >= this.room) return;
    seen ??= this.admit(source.value, { count: 0, bytes: 300, source, targets: [], rest: new RowSet() });
    const to = textOf(target);
    let became = seen.targets.find((one) => textOf(one.target) === to);
    const isNew = !became && seen.targets.length < MOST_TARGETS && to.length <= LONGEST_QUOTED;
    if (isNew) seen.targets = seen.targets.concat((became = { target, rows: new RowSet() }));
    this.grow(seen, (became?.rows ?? seen.rest).add(row) + (isNew ? 200 + to.length * 2 : 0));
  }

  /** A value that came back would lack the rows that speak against its mapping. */
  override shrink(): void {
    super.shrink();
    this.room = 0;
  }

  /**
   * The values that always become the same other value. Random edits of a column of few values agree
   * too, those of a two-valued one always, so a mapping needs many agreeing rows or the table's own word.
   */
  async mapping(open: Uint8Array, countRows: CountRows): Promise<(Claim & { toOne: boolean }) | undefined> {
    const leading = this.leadingPairs(open);
    const repeated = leading.filter(({ count, others }) => count > 1 && others * 4 <= count);
    const lone = leading.filter(({ count, others }) => count === 1 && others === 0);
    const rows = sumOf(repeated, ({ count }) => count);
    const repeats = rows - repeated.length;
    const disagreeing = sumOf(leading, ({ count, others }) => count + others) - rows - lone.length;
    const targets = new Set(repeated.map(({ target }) => textOf(target)));
    if (repeats < 2 || (targets.size === 1 && repeated.length > MOST_MERGED)) return undefined;

    const byCount = (): boolean => {
      const values = new Set([...targets, ...repeated.map(({ source }) => textOf(source))]);
      const shareOf = (text: string): number =>
        sumOf(repeated, ({ target, count }) => (textOf(target) === text ? count : 0)) / rows;
      const agreement = Math.max(
        values.size > 3 ? 1 / 3 : 1 / 2,
        sumOf([...targets], (text) => shareOf(text) ** 2),
      );
      return values.size > 2 && disagreeing * 10 <= rows && agreement ** repeats < 5e-4;
    };
    const inEveryRow = async (): Promise<boolean> => {
      const differing = rows + sumOf(repeated, ({ others }) => others);
      // Some rows with these values may be missing from the target.
      const most = Math.floor(differing * 1.1);
      const sources = repeated.map(({ source }) => source);
      const held = await countRows('source', sources, most + 1);
      return held !== undefined && held <= most && (disagreeing === 0 || repeats >= 10);
    };
    const became = repeated.map(({ target }) => target);
    const intoNewValues = async (): Promise<boolean> =>
      repeats >= (disagreeing === 0 ? 5 : 20) &&
      (targets.size > 1 || repeated.length === 1) &&
      !became.some(isNull) &&
      (await countRows('target', became, 1)) === 0;
    if (!byCount() && !(await inEveryRow()) && !(await intoNewValues())) return undefined;

    // A rare value has only one row to show; many such rows are something else.
    const pairs = [...repeated, ...(disagreeing === 0 && lone.length <= repeated.length ? lone : [])];
    pairs.sort((a, b) => b.count - a.count);
    return {
      pattern: pairs.every(({ target }) => isNull(target))
        ? { cause: 'BECAME_NULL' }
        : { cause: 'VALUE_MAPPED', pairs: pairs.map(({ source, target }) => [source, target]) },
      toOne: targets.size === 1,
      sets: pairs.map(({ rows }) => rows),
      count: sumOf(pairs, ({ count }) => count),
    };
  }

  /** Each source value with what it most often became. */
  private leadingPairs(open: Uint8Array): Pair[] {
    return [...this.values()].flatMap(({ source, targets, rest }) => {
      const [most, ...fewer] = targets
        .map((one) => ({ ...one, count: one.rows.count(open) }))
        .sort((a, b) => b.count - a.count);
      return most ? [{ source, ...most, others: sumOf(fewer, ({ count }) => count) + rest.count(open) }] : [];
    });
  }
}
