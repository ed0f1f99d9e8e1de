import { at } from '../at';
import { entryOf } from '../group-by';
import { type Both, sides } from '../side';
import { isNull, sameValue } from '../values/value';
import type { LoneRow, LoneRows } from './lone-rows';
import type { CellPattern } from './pattern';
import { RowSet } from './row-set';
import { textClues } from './text-clues';

/** Rows that both sides have, under keys that one pattern changed. */
interface Change {
  pattern: CellPattern;
  column: string;
  /** One set for each time that rows were paired. */
  sets: RowSet[];
}

/** What is left of a key whatever was done to it. These only suggest partners, which a pattern must then fit. */
const SKELETONS: ((text: string) => string)[] = [
  (text) =>
    text
      .toUpperCase()
      .normalize('NFD')
      .replace(/[\s\p{M}\\]/gu, ''),
  (text) => text.replace(/[^!->@-~]/g, ''),
];

function changeOf({ source, target }: Both<LoneRow>): Omit<Change, 'sets'> | undefined {
  const changes = source.key.flatMap(([column, from], part) => {
    const [, to] = at(target.key, part);
    if (isNull(from) || isNull(to) || sameValue(from, to) || from.value === to.value) return [];
    const clues = textClues(from, to, { lenient: false, length: null });
    const pattern = clues.find((clue) => clue.pattern.cause !== 'TRUNCATED')?.pattern;
    return [pattern && { pattern, column }];
  });
  return changes.includes(undefined) ? undefined : changes[0];
}

/** Pairs rows that only the source has with rows that only the target has. */
export class ChangedKeys {
  readonly found = new Map<string, Change>();

  /** Searches the keys that are kept, and forgets those that it pairs, which makes room for more. */
  pair(lone: Both<LoneRows>): void {
    const paired = new Map<string, number[]>();
    for (const skeleton of SKELETONS) {
      if (sides.some((side) => lone[side].keys.size === 0)) break;
      const nameOf = ({ key }: LoneRow): string =>
        JSON.stringify(key.map(([, value]) => !isNull(value) && skeleton(value.value)));
      const targets = new Map<string, number>();
      for (const target of withText(lone.target)) targets.set(nameOf(target), target.row);
      for (const source of targets.size > 0 ? withText(lone.source) : []) {
        const row = targets.get(nameOf(source)) ?? -1;
        const target = lone.target.keys.has(row) && lone.target.find(row);
        const change = target && changeOf({ source, target });
        if (!change) continue;
        const name = JSON.stringify(change);
        entryOf(this.found, name, () => ({ ...change, sets: [] }));
        entryOf(paired, name, () => []).push(source.row, row);
        lone.source.forget(source.row);
        lone.target.forget(row);
      }
    }
    for (const [name, rows] of paired) {
      const set = new RowSet();
      for (const row of rows.sort((a, b) => a - b)) set.add(row);
      this.found.get(name)?.sets.push(set);
    }
  }
}

function* withText(lone: LoneRows): Generator<LoneRow> {
  for (const row of lone.keys.keys()) {
    const found = lone.find(row);
    if (found?.key.some(([, { type }]) => type === 'Text')) yield found;
  }
}
