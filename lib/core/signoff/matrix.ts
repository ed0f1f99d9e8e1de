/** A sign-off's result, table by table. */
import { groupBy } from '../group-by';
import { type SignedRun, whyUnproven } from '../run/suite';
import { isActive } from '../run/summary';
import { verdictOf, withTolerated } from '../run/verdict';
import type { Finding, Unchecked } from '../structure/finding';
import { sumOf } from '../sum-of';
import { countOf } from '../wording';
import { type FindingCounts, type TableRow, type TableState, tableStates, type Totals } from './board';
import type { StoredSurvey } from './stored';

/** It has no outcome once its run is deleted. */
export type JudgedTable = StoredSurvey['tables'][number] & { outcome?: SignedRun };

export interface Results {
  tables: JudgedTable[];
  findings: Finding[];
  unchecked: Unchecked[];
}

export type Line = TableRow & { differences: number };

function countFindings(findings: Finding[], unchecked: Unchecked[]): FindingCounts {
  const count = (severity: Finding['severity']): number =>
    findings.filter((one) => one.severity === severity).length;
  return {
    open: count('FAIL'),
    notes: count('NOTE'),
    accepted: count('ACCEPTED'),
    unchecked: unchecked.length,
  };
}

function rowsCell({ runId: jobId, outcome }: JudgedTable): NonNullable<TableRow['rows']> {
  if (!outcome) return { jobId: null, tone: 'stopped', text: 'Its run was deleted', running: false };
  const { status, scope, acceptedCount, sourceRowsScanned, errorMessage } = outcome;
  const [{ tone, headline }, unproven] = [verdictOf(outcome), whyUnproven(outcome)];
  const read = countOf(sourceRowsScanned, 'row');
  const cell = { jobId, tone, running: status === 'RUNNING' };
  if (unproven) return { ...cell, tone: 'failed', text: unproven };
  if (status === 'FAILED') return { ...cell, text: errorMessage ?? headline };
  if (isActive(status)) return { ...cell, text: cell.running ? `Comparing: ${read} read` : 'Waiting' };
  if (tone !== 'match') return { ...cell, text: headline };
  const matching =
    acceptedCount > 0 ? `${read} compared` : `${read} ${sourceRowsScanned === 1 ? 'matches' : 'match'}`;
  return { ...cell, text: withTolerated(matching, scope.toleratedValues, acceptedCount) };
}

function stateOf(rows: TableRow['rows'], { open, unchecked }: FindingCounts): TableState {
  if (rows?.tone === 'differ' || open > 0) return 'blocking';
  if (rows?.tone === 'failed' || rows?.tone === 'stopped' || unchecked > 0) return 'unproven';
  return rows?.tone === 'active' ? 'open' : 'passed';
}

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** A line for each pair of tables, and for whatever else has a finding. What blocks the cut-over comes first. */
export function matrixOf({ tables, findings, unchecked }: Results): Line[] {
  const [found, missed] = [groupBy(findings, ({ table }) => table), groupBy(unchecked, ({ table }) => table)];
  const line = (table: string | null, pair?: JudgedTable): Line => {
    const rows = pair ? rowsCell(pair) : null;
    const structure = countFindings(found.get(table) ?? [], missed.get(table) ?? []);
    const [targetTable, differences] = [
      pair?.targetTable ?? null,
      pair?.outcome?.found.totalDifferences ?? 0,
    ];
    return { table, targetTable, state: stateOf(rows, structure), rows, structure, differences, was: null };
  };
  const paired = new Set<string | null>(tables.map(({ table }) => table));
  const others = [...new Set([...found.keys(), ...missed.keys()])].filter((table) => !paired.has(table));
  return [...tables.map((pair) => line(pair.table, pair)), ...others.map((table) => line(table))].sort(
    (a, b) =>
      tableStates.indexOf(a.state) - tableStates.indexOf(b.state) ||
      Number(b.rows?.running ?? false) - Number(a.rows?.running ?? false) ||
      byName(a.table ?? '', b.table ?? ''),
  );
}

export function totalsOf({ tables, findings, unchecked }: Results, lines: Line[]): Totals {
  const outcomes = tables.flatMap(({ outcome }) => outcome ?? []);
  const counts = countFindings(findings, unchecked);
  const states = tableStates.map((state) => [state, lines.filter((line) => line.state === state).length]);
  return {
    tables: tables.length,
    compared: tables.length - outcomes.filter(({ status }) => isActive(status)).length,
    narrowed: outcomes.filter(({ scope }) => scope.filtered || scope.uncomparedColumns.length > 0).length,
    rowsRead: sumOf(outcomes, (one) => one.sourceRowsScanned),
    differences: sumOf(lines, (line) => line.differences),
    openDifferences: sumOf(outcomes, (one) => one.totalDifferences),
    accepted: sumOf(outcomes, (one) => one.acceptedCount) + counts.accepted,
    toleratedValues: sumOf(outcomes, (one) => one.scope.toleratedValues),
    findings: counts,
    repairable:
      outcomes.some((one) => one.totalDifferences > one.schemaDifferencesCount) ||
      findings.some(({ kind, severity }) => kind === 'SEQUENCE_BEHIND' && severity === 'FAIL'),
    states: Object.fromEntries(states) as Totals['states'],
  };
}
