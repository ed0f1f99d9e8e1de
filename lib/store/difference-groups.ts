/** A run's causes and key spans. Each lists its members, which costs far less than marking every difference. */
import { at } from '../core/at';
import type { Cause, Findings } from '../core/causes/find-causes';
import type { KeySpan } from '../core/causes/key-spread';
import { fromJson, type Run, storable, store, type Transaction } from './client';
import { openIn } from './fixed-sets';

interface Bodies {
  cause: Omit<Cause, 'rows'>;
  span: Omit<KeySpan, 'rows'>;
}

/** `ids` are those of the differences that the findings' rows count. */
export type StoredFindings = Findings & { ids: string[] };

export type Group<Body> = Body & { index: number; found: number; count: number };

export async function saveFindings(
  transaction: Transaction,
  runId: string,
  { causes, spans, ids }: StoredFindings,
): Promise<void> {
  const groups = [...causes, ...spans].map(({ rows, ...body }, index) => ({
    index,
    kind: index < causes.length ? 'cause' : 'span',
    body: JSON.stringify(body),
    columns: 'columns' in body ? body.columns.map(storable) : [],
    members: Array.from(rows, (row) => at(ids, row)).join(' '),
  }));
  await transaction.$executeRaw`
    INSERT INTO "DifferenceGroup" ("runId", index, kind, body, columns, found, members)
    SELECT ${runId}, index, kind, body, columns, cardinality(ids), ids
    FROM jsonb_to_recordset(${JSON.stringify(groups)}::jsonb) AS r(index int, kind text, body text, columns text[], members text),
      string_to_array(members, ' ') ids`;
}

/** A full join cannot look each member up, which is what a plain one would do at several times the cost. */
async function countOpen(runId: string, kind: keyof Bodies): Promise<Map<number | null, number>> {
  const rows = await store().$queryRaw<{ index: number | null; count: number }[]>`
    SELECT m.index, count(d.id) FILTER (WHERE cardinality(m.columns) = 0 OR d.columns && m.columns)::int AS count
    FROM (SELECT index, columns, unnest(members) AS id FROM "DifferenceGroup" WHERE "runId" = ${runId} AND kind = ${kind}) m
      FULL JOIN (SELECT id, columns FROM "Difference" WHERE ${openIn(runId)}) d USING (id)
    GROUP BY m.index`;
  return new Map(rows.map(({ index, count }) => [index, count]));
}

/** Each group with the number of its members that still differ. */
export async function readGroups<Kind extends keyof Bodies>(
  { id, changedAt }: Pick<Run, 'id' | 'changedAt'>,
  kind: Kind,
): Promise<Group<Bodies[Kind]>[]> {
  const rows = await store().$queryRaw<{ index: number; body: string; found: number }[]>`
    SELECT index, body, found FROM "DifferenceGroup" WHERE "runId" = ${id} AND kind = ${kind} ORDER BY index`;
  const open = changedAt && (await countOpen(id, kind));
  return rows.map(({ body, index, found }) => ({
    ...fromJson<Bodies[Kind]>(body),
    index,
    found,
    count: open ? (open.get(index) ?? 0) : found,
  }));
}
