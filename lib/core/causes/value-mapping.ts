import { isNull, type Value } from '../values/value';
import { LONGEST_QUOTED } from './cell-clues';
import type { CellPattern } from './pattern';

/** A column with more values than this holds no codes. */
const MOST_SOURCES = 512;
const MOST_TARGETS = 16;
/** Several values that all became one were overwritten, not mapped. */
export const MOST_MERGED = 3;

/**
 * How many source rows hold one of the values, which are given as `side` spells them. It need
 * not count beyond `limit`, and gives undefined when it cannot tell.
 */
export type CountRows = (
  side: 'source' | 'target',
  values: Value[],
  limit: number,
) => Promise<number | undefined>;

interface Seen {
  value: Value;
  cells: number[];
}

interface Pair {
  source: Value;
  target: Value;
  cells: number[];
  /** Open cells of the same source value that became something else. */
  others: number;
}

export const textOf = (value: Value): string => (isNull(value) ? '\0' : value.value);
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** What each source value of a column became on the target. */
export class ValuePairs {
  private readonly sources = new Map<string, Seen & { targets: Map<string, Seen> }>();

  add(cell: number, source: Value, target: Value): void {
    if (isNull(source) || source.value.length > LONGEST_QUOTED || source.type === 'Digest') return;
    let seen = this.sources.get(source.value);
    if (!seen) {
      if (this.sources.size === MOST_SOURCES) return;
      this.sources.set(source.value, (seen = { value: source, cells: [], targets: new Map() }));
    }
    seen.cells.push(cell);
    const to = textOf(target);
    const became = seen.targets.get(to);
    if (became) became.cells.push(cell);
    else if (seen.targets.size < MOST_TARGETS && to.length <= LONGEST_QUOTED)
      seen.targets.set(to, { value: target, cells: [cell] });
  }

  /**
   * The values that always become the same other value. Random edits of a column of few values agree
   * too, those of a two-valued one always, so a mapping needs many agreeing rows or the table's own word.
   */
  async mapping(
    open: readonly boolean[],
    countRows: CountRows,
  ): Promise<{ pattern: CellPattern; cells: number[]; toOne: boolean } | undefined> {
    const leading = this.leadingPairs(open);
    const repeated = leading.filter(({ cells, others }) => cells.length > 1 && others * 4 <= cells.length);
    const lone = leading.filter(({ cells, others }) => cells.length === 1 && others === 0);
    const rows = sum(repeated.map(({ cells }) => cells.length));
    const repeats = rows - repeated.length;
    const disagreeing = sum(leading.map(({ cells, others }) => cells.length + others)) - rows - lone.length;
    const targets = new Set(repeated.map(({ target }) => textOf(target)));
    if (repeats < 2 || (targets.size === 1 && repeated.length > MOST_MERGED)) return undefined;

    const byCount = (): boolean => {
      const values = new Set([...targets, ...repeated.map(({ source }) => textOf(source))]);
      const shareOf = (text: string): number =>
        sum(repeated.map(({ target, cells }) => (textOf(target) === text ? cells.length : 0))) / rows;
      const agreement = Math.max(
        values.size > 3 ? 1 / 3 : 1 / 2,
        sum([...targets].map((text) => shareOf(text) ** 2)),
      );
      return values.size > 2 && disagreeing * 10 <= rows && agreement ** repeats < 5e-4;
    };
    const inEveryRow = async (): Promise<boolean> => {
      const differing = rows + sum(repeated.map(({ others }) => others));
      // Some rows with these values may be missing from the target.
      const most = Math.floor(differing * 1.1);
      const held = await countRows(
        'source',
        repeated.map(({ source }) => source),
        most + 1,
      );
      return held !== undefined && held <= most && (disagreeing === 0 || repeats >= 10);
    };
    const intoNewValues = async (): Promise<boolean> =>
      repeats >= (disagreeing === 0 ? 5 : 20) &&
      (targets.size > 1 || repeated.length === 1) &&
      repeated.every(({ target }) => !isNull(target)) &&
      (await countRows(
        'target',
        repeated.map(({ target }) => target),
        1,
      )) === 0;
    if (!byCount() && !(await inEveryRow()) && !(await intoNewValues())) return undefined;

    // A rare value has only one row to show; many such rows are something else.
    const pairs = [...repeated, ...(disagreeing === 0 && lone.length <= repeated.length ? lone : [])];
    pairs.sort((a, b) => b.cells.length - a.cells.length);
    return {
      pattern: pairs.every(({ target }) => isNull(target))
        ? { cause: 'BECAME_NULL' }
        : { cause: 'VALUE_MAPPED', pairs: pairs.map(({ source, target }) => [source, target]) },
      toOne: targets.size === 1,
      cells: pairs.flatMap(({ cells }) => cells),
    };
  }

  /** Each source value with what it most often became. */
  private leadingPairs(open: readonly boolean[]): Pair[] {
    const stillOpen = (cells: number[]): number[] => cells.filter((cell) => open[cell]);
    return [...this.sources.values()].flatMap(({ value: source, cells: all, targets }) => {
      const [most] = [...targets.values()]
        .map(({ value, cells }) => ({ target: value, cells: stillOpen(cells) }))
        .sort((a, b) => b.cells.length - a.cells.length);
      return most ? [{ source, ...most, others: stillOpen(all).length - most.cells.length }] : [];
    });
  }
}
