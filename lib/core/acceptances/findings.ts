import { findByName, findTable } from '../names';
import type { Difference } from '../run/difference';
import type { Finding } from '../structure/finding';
import { type Acceptance, holds } from './entry';
import { type AcceptedCounts, countMarks, noneAccepted, withMarks } from './marks';
import { tableLabelled } from './tables';

/**
 * The findings, with the severity ACCEPTED where an entry covers them. `tables` are the labels of the source's
 * tables, so that an entry for one of those is never taken for a table with a like name.
 */
export function acceptFindings(
  findings: readonly Finding[],
  entries: readonly Acceptance[],
  tables: readonly string[] = [],
): AcceptedCounts & { findings: Finding[] } {
  const labels = [...new Set([...tables, ...findings.flatMap(({ table }) => table ?? [])])];
  const among = labels.map(tableLabelled);
  const covering = new Map<Finding, string[]>();
  for (const { id, kind, table, object } of entries.filter((entry) => entry.kind && holds(entry))) {
    const label = table && findTable(table, among)?.label;
    const alike = findings.filter((one) => one.kind === kind && (!table || (label && one.table === label)));
    const objects = [...new Set(alike.map((one) => one.object))];
    const named =
      object &&
      (kind === 'TABLE_MISSING' ? findTable(object, among)?.label : findByName(object, objects, String));
    for (const finding of alike)
      if (!object || finding.object === named) covering.set(finding, [...(covering.get(finding) ?? []), id]);
  }
  const counts = noneAccepted();
  for (const ids of covering.values())
    countMarks(
      counts,
      ids.map((by) => ({ by })),
    );
  return {
    ...counts,
    findings: findings.map((one) => (covering.has(one) ? { ...one, severity: 'ACCEPTED' } : one)),
  };
}

/** For a comparison that checks no structure, where a source table with no target is one difference. */
export function markMissingTable(
  difference: Difference,
  table: string,
  entries: readonly Acceptance[],
  tables: readonly string[],
): Difference {
  const finding = {
    kind: 'TABLE_MISSING',
    severity: 'FAIL',
    table,
    object: table,
    detail: '',
    fixSql: null,
  } as const;
  const { acceptanceMatches } = acceptFindings([finding], entries, tables);
  return withMarks(
    difference,
    Object.keys(acceptanceMatches).map((by) => ({ by })),
  );
}
