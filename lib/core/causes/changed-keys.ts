import { at } from '../at';
import type { Both } from '../side';
import { isNull, sameValue } from '../values/value';
import type { LoneRow } from './missing-rows';
import type { CellPattern } from './pattern';
import { textClues } from './text-clues';

/** Rows that both sides have, under keys that one pattern changed. */
export interface ChangedKeys {
  pattern: CellPattern;
  column: string;
  rows: Both<number[]>;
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

function changeOf({ source, target }: Both<LoneRow>): Omit<ChangedKeys, 'rows'> | undefined {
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
export function changedKeys(lone: Both<readonly LoneRow[]>): ChangedKeys[] {
  const hasText = ({ key }: LoneRow): boolean => key.some(([, { type }]) => type === 'Text');
  const left = { source: new Set(lone.source.filter(hasText)), target: new Set(lone.target.filter(hasText)) };
  const found = new Map<string, ChangedKeys>();
  for (const skeleton of SKELETONS) {
    const nameOf = ({ key }: LoneRow): string =>
      JSON.stringify(key.map(([, value]) => !isNull(value) && skeleton(value.value)));
    const targets = new Map([...left.target].map((row) => [nameOf(row), row]));
    for (const source of targets.size > 0 ? left.source : []) {
      const target = targets.get(nameOf(source));
      const change = target && left.target.has(target) && changeOf({ source, target });
      if (!change) continue;
      const name = JSON.stringify(change);
      const group = found.get(name) ?? { ...change, rows: { source: [], target: [] } };
      found.set(name, group);
      group.rows.source.push(source.row);
      group.rows.target.push(target.row);
      left.source.delete(source);
      left.target.delete(target);
    }
  }
  return [...found.values()];
}
