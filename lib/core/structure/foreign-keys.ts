import { plainly } from '../names';
import { type ForeignKey, keyOf } from './inventory';
import { type Pairing, soundest } from './migration';

/** RESTRICT differs from NO ACTION only in when it is checked. */
function actionsOf({ onDelete, onUpdate }: ForeignKey): string {
  return `ON DELETE ${onDelete} ON UPDATE ${onUpdate}`.replaceAll('RESTRICT', 'NO ACTION');
}

/** A parent that is not `paired`, such as one in another database, is known only by its name. */
function linkOf({ columns, parent, parentColumns }: ForeignKey, paired: boolean): string {
  const spell = (name = ''): string => (paired ? name.toLowerCase() : plainly(name));
  const pairs = columns.map((column, place) =>
    JSON.stringify([column.toLowerCase(), spell(parentColumns[place])]),
  );
  return JSON.stringify([paired ? keyOf(parent) : plainly(parent.name), pairs.sort()]);
}

function describe({ columns, parent, parentColumns }: ForeignKey): string {
  return `foreign key from (${columns.join(', ')}) to ${parent.name} (${parentColumns.join(', ')})`;
}

/** A source key in the target's names. Undefined when the target lacks its parent, or one of its columns. */
export function translateKey(pairing: Pairing, key: ForeignKey): ForeignKey | undefined {
  const parent = pairing.migration.pairingOf(key.parent);
  if (!parent) return undefined;
  const columns = key.columns.map((name) => pairing.nameOf('source', name));
  const parentColumns = key.parentColumns.map((name) => parent.nameOf('source', name));
  if (pairing.lacks([...columns, ...parentColumns])) return undefined;
  return { ...key, columns, parent: parent.tables.target, parentColumns };
}

export function compareForeignKeys(pairing: Pairing): void {
  const { migration, tables } = pairing;
  const explained = new Set<ForeignKey>();
  for (const key of tables.source.foreignKeys) {
    const columns = key.columns.map((name) => pairing.nameOf('source', name));
    const parent = migration.pairingOf(key.parent);
    if (
      pairing.leavesOut(columns) ||
      parent?.leavesOut(key.parentColumns.map((name) => parent.nameOf('source', name)))
    )
      continue;
    const want = translateKey(pairing, key);
    const link = linkOf(want ?? { ...key, columns }, want !== undefined);
    const linked = tables.target.foreignKeys.filter((one) => linkOf(one, want !== undefined) === link);
    for (const one of linked) explained.add(one);
    const have = soundest(
      linked.filter((one) => actionsOf(one) === actionsOf(key)),
      (one) => one,
    );
    if (have) {
      pairing.requireInForce('foreign key', key, have);
      if (migration.sameEngine && key.deferral && key.deferral !== have.deferral)
        pairing.report(
          'NOTE',
          'FOREIGN_KEY',
          key.name,
          `Only the source's ${describe(key)} is ${key.deferral}.`,
        );
      continue;
    }
    const [other] = linked;
    if (
      !other &&
      !parent &&
      migration.mayBeUnseen('tables', tables.source.label, `the parent of the ${describe(key)}`)
    )
      continue;
    const detail = other
      ? `The ${describe(key)} is ${actionsOf(key)} on the source, and ${actionsOf(other)} on the target.`
      : `The target lacks the source's ${describe(key)}.`;
    const canAdd = want && !parent?.tables.target.isView;
    const fixSql = canAdd
      ? pairing.ddl?.addForeignKey?.(tables.target, { ...want, name: migration.freeName(key.name) }, other)
      : undefined;
    pairing.report('FAIL', 'FOREIGN_KEY', key.name, detail, fixSql);
  }
  for (const key of tables.target.foreignKeys)
    if (!explained.has(key))
      pairing.report('NOTE', 'FOREIGN_KEY', key.name, `Only the target has the ${describe(key)}.`);
}
