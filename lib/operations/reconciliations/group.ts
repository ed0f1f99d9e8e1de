/** A job has a row for each of its tables. An id names one of those rows, or all of them. */
import { at } from '../../core/at';
import { groupBy } from '../../core/group-by';
import { countOf, quoteAll } from '../../core/wording';
import { type Prisma, type Reconciliation, store } from '../../store/client';
import { found } from '../inputs';
import { frozenJobOf } from './reconciliation';

export interface Group {
  id: string;
  /** Never empty. */
  parts: Reconciliation[];
}

/** Whether the id is that of one table's row, as it is for a single run. */
export function isAlone({ id, parts }: Group): boolean {
  return at(parts, 0).id === id;
}

export async function findGroup(id: string, among: Prisma.ReconciliationWhereInput = {}): Promise<Group> {
  const where = { ...among, OR: [{ id }, { groupId: id }] };
  const parts = await store().reconciliation.findMany({ where, orderBy: { id: 'asc' } });
  found(parts[0] ?? null, 'reconciliation', id);
  return { id, parts };
}

export function findReconciliation(id: string): Promise<Group> {
  return findGroup(id, { undoesId: null });
}

/** What an undo undoes, or a reconciliation itself. */
export async function originalOf(group: Group): Promise<Group> {
  const { undoesId } = at(group.parts, 0);
  if (undoesId === null) return group;
  const row = await findGroup(undoesId);
  return isAlone(group) ? row : findGroup(at(row.parts, 0).groupId);
}

export function groupsIn(rows: Reconciliation[]): Group[] {
  return Array.from(
    groupBy(rows, ({ groupId }) => groupId),
    ([id, parts]) => ({ id, parts }),
  );
}

/** Newest first, without previews. They outlive the suite. */
export async function repairsOfSuite(suiteId: string): Promise<Group[]> {
  const where = { suiteId, dryRun: false };
  return groupsIn(await store().reconciliation.findMany({ where, orderBy: { startedAt: 'desc' } }));
}

/** For the audit log. */
export function targetInWords(parts: Pick<Reconciliation, 'frozen'>[]): string {
  const frozen = parts.map((part) => frozenJobOf(part));
  const tables =
    parts.length > 1 ? countOf(parts.length, 'table') : `"${at(frozen, 0).layout.tables.target.name}"`;
  return `${tables} on ${quoteAll([...new Set(frozen.map(({ ends }) => ends.target.name))])}`;
}
