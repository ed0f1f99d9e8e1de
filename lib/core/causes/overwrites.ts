import { isNull, type Value } from '../values/value';
import { LONGEST_QUOTED } from './cell-clues';
import { LOG_TOLERATED, logWays } from './chance';
import type { CellPattern } from './pattern';
import { MOST_MERGED, textOf } from './value-mapping';

/** Past this many target values, those that only one cell has are forgotten. */
const MOST_VALUES = 2048;

interface Group {
  value: Value;
  cells: number[];
  /** For each cell, the start of its source value. */
  sources: string[];
}

/** Finds the NULL or the one value that many different source values became. */
export class Overwrites {
  private readonly groups = new Map<string, Group>();
  private readonly values = new Set<string>();
  private forgetAt = MOST_VALUES;

  add(cell: number, source: Value, target: Value): void {
    const [from, to] = [textOf(source).slice(0, LONGEST_QUOTED), textOf(target)];
    if (isNull(source) || to.length > LONGEST_QUOTED || target.type === 'Digest') return;
    if (this.values.size < MOST_VALUES) this.values.add(from).add(to);
    const group = this.groups.get(to);
    if (group) {
      group.cells.push(cell);
      group.sources.push(from);
      return;
    }
    if (this.groups.size >= this.forgetAt) {
      for (const [text, { cells }] of this.groups) if (cells.length === 1) this.groups.delete(text);
      this.forgetAt = this.groups.size + MOST_VALUES;
    }
    this.groups.set(to, { value: target, cells: [cell], sources: [from] });
  }

  /** The widest one that edits drawn at random from the column's values would hardly give. */
  widest(open: readonly boolean[]): { pattern: CellPattern; cells: number[] } | undefined {
    const [all, choices] = [open.filter(Boolean).length, this.values.size + 1];
    const proven = [...this.groups.values()].flatMap(({ value, cells: every, sources }) => {
      const cells = every.filter((cell) => open[cell]);
      const varied = new Set(sources.filter((_, index) => open[every[index] ?? -1])).size > MOST_MERGED;
      if (!varied && !isNull(value)) return [];
      // Any value would do as the constant, but there is only one NULL.
      const coincidences = cells.length - Number(!isNull(value));
      if (logWays(all, cells.length) - coincidences * Math.log(choices) > LOG_TOLERATED) return [];
      const pattern: CellPattern = isNull(value)
        ? { cause: 'BECAME_NULL' }
        : { cause: 'CONSTANT_VALUE', value };
      return [{ pattern, cells }];
    });
    return proven.sort((a, b) => b.cells.length - a.cells.length)[0];
  }
}
