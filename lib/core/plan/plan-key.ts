import { at } from '../at';
import { type KeyPart, planKeyPart } from '../compare/key-parts';
import { RowproofError } from '../errors';
import { type Both, bothSides, sides as sideNames } from '../side';
import type { Column } from '../table';
import { countOf } from '../wording';
import type { Plan, PlanSide } from './plan';

/** `matchedBy` is what rows are matched by: the key's columns, or ordering expressions in their place. */
export function planKey(
  key: readonly Both<Column>[],
  sides: Both<PlanSide>,
): { parts: KeyPart[]; matchedBy: Both<Column>[]; order: Plan['order'] } {
  for (const side of sideNames) {
    const given = sides[side].orderBy?.length ?? key.length;
    if (given !== key.length) {
      throw new RowproofError(
        'INVALID_INPUT',
        `The ${side} has ${countOf(given, 'ordering expression')}, but the key has ${countOf(key.length, 'column')}. Give one expression per key column.`,
      );
    }
  }
  const partOf = (columns: Both<Column>): KeyPart | undefined =>
    planKeyPart(bothSides((side) => ({ type: columns[side].type, zone: sides[side].zone })));
  const expressedOnBoth = sideNames.every((side) => sides[side].orderBy);

  const matchedBy = key.map((columns, index) =>
    bothSides((side) => sides[side].orderBy?.[index] ?? columns[side]),
  );
  const parts = matchedBy.map((columns, index) => {
    const own = at(key, index);
    const judged = expressedOnBoth || partOf(own) ? columns : own;
    const part = partOf(judged);
    if (part) return part;
    const { source, target } = judged;
    const what =
      source === own.source && target === own.target ? 'The key column' : 'The ordering expression for';
    throw new RowproofError(
      'SchemaIncompatible',
      `${what} "${own.source.name}" is ${source.nativeType} on the source and ${target.nativeType} on the target, which cannot be matched as keys. Align the types, or give an ordering expression for each side that casts both to one type.`,
    );
  });

  const order = bothSides((side) => {
    const columns = matchedBy.map((pair) => pair[side]);
    if (key.length === 0 || !parts.every((part, index) => part.natural[side] && at(columns, index).sortable))
      return 'engine';
    const served = sides[side].table.indexes.some(
      (index) =>
        index.orderedColumns >= columns.length &&
        columns.every((column, place) => !column.expression && index.columns[place] === column.name),
    );
    return served ? 'index' : 'database';
  });
  return { parts, matchedBy, order };
}
