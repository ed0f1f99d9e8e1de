import { type Both, sides } from '../side';
import { compareChecks } from './checks';
import { compareColumns } from './columns';
import type { Coverage } from './coverage';
import { type Finding, findingKinds } from './finding';
import { compareForeignKeys } from './foreign-keys';
import { compareIndexes } from './indexes';
import { type DeclaredTable, keyOf, type Sequence } from './inventory';
import type { Migration, Pairing } from './migration';
import { reportMissingTables } from './missing-tables';
import { compareRoutines, compareViews } from './programs';
import type { Scope } from './scope';
import { compareTriggers, reportTriggers } from './triggers';

/** Says so when either account is not told all of a table, which would make what it cannot see look missing. */
export function isHidden(migration: Migration, tables: Both<DeclaredTable>, reports: boolean): boolean {
  const details = sides.flatMap((side) =>
    tables[side].hidden ? `The ${side}'s account ${tables[side].hidden}.` : [],
  );
  if (reports) migration.unchecked.push(...details.map((detail) => ({ table: tables.source.label, detail })));
  return details.length > 0;
}

export function compareTable(pairing: Pairing): void {
  const { migration, tables } = pairing;
  const hasColumns = !migration.onlyIndexes && !tables.source.isView;
  // A partition has its parent's columns, and a view does not know which of its own can hold NULL.
  if (hasColumns && !tables.source.isPartition && !tables.target.isView) compareColumns(pairing);
  if (!tables.source.isView || migration.sameEngine) compareIndexes(pairing);
  if (hasColumns) compareForeignKeys(pairing);
  if (hasColumns) compareChecks(pairing);
  compareTriggers(pairing);
}

/** `masks` says whether a target column's values may not be shown. */
export function reportSequences(
  pairings: readonly Pairing[],
  sequences: readonly Sequence[],
  masks: (pairing: Pairing, column: string) => boolean,
): void {
  const byTarget = new Map(pairings.map((pairing) => [keyOf(pairing.tables.target), pairing]));
  for (const sequence of sequences) {
    const { table, column, behind, doubt, fixSql, showsValue } = sequence;
    const name = `sequence ${sequence.name}`;
    const pairing = byTarget.get(keyOf(table));
    if (!pairing || !behind) continue;
    const object = [...pairing.partners].find(([, partner]) => partner.name === column)?.[0] ?? column;
    const shown = showsValue && masks(pairing, column) ? undefined : fixSql;
    if (doubt) {
      const detail = `The target's ${name} may be behind the values in "${column}". ${doubt}${shown ? ` To be sure, run: ${shown}` : ''}`;
      pairing.migration.unchecked.push({ table: pairing.tables.source.label, detail });
    } else {
      const detail = `The target's ${name} is behind the values in "${column}", so an insert would collide.`;
      pairing.report('FAIL', 'SEQUENCE_BEHIND', object, detail, shown);
    }
  }
}

/** What belongs to no pair of tables. */
export function compareCoverage(migration: Migration, coverage: Coverage, scope: Scope): void {
  const { findings, unchecked, inventories } = migration;
  // Whatever else may be there was not asked for.
  const namesAll = scope.include.length > 0 && scope.include.every((pattern) => !/[*?]/.test(pattern));
  for (const { schema, what, grant } of inventories.source.blindSpots)
    if (coverage.schemas.includes(schema) && (what === 'triggers' || !namesAll))
      unchecked.push({
        table: null,
        ...(what === 'tables' && { schema }),
        detail: `The source's account may not see all ${what} of "${schema}". Grant it ${grant}.`,
      });
  for (const { sourceTable } of coverage.strays)
    unchecked.push({
      table: sourceTable,
      detail: `The source has no table "${sourceTable}", or its account may not see it.`,
    });
  if (coverage.pairs.length + coverage.missing.length + coverage.views.length === 0)
    unchecked.push({ table: null, detail: 'The source has no table in scope that its account may see.' });

  reportMissingTables(migration, coverage);
  compareRoutines(migration, coverage);
  compareViews(migration, coverage);
  for (const { source, target } of coverage.views)
    if (!target)
      reportTriggers(migration, source, { schema: coverage.placeOf(source.schema), name: source.name });
  if (inventories.source.blindSpots.some(({ what }) => what === 'tables')) return;
  for (const { label } of coverage.extra.filter(({ isView }) => !isView))
    findings.push({
      kind: 'TABLE_EXTRA',
      severity: 'NOTE',
      table: label,
      object: label,
      detail: `Only the target has the table "${label}".`,
      fixSql: null,
    });
}

/** In an order in which their statements can be run. Two pairs of one table may find the same thing. */
export function inFixOrder(findings: readonly Finding[]): Finding[] {
  const distinct = new Map(
    findings.map((one) => [JSON.stringify([one.kind, one.table, one.object, one.detail]), one]),
  );
  return [...distinct.values()].sort((a, b) => findingKinds.indexOf(a.kind) - findingKinds.indexOf(b.kind));
}
