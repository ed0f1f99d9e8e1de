/** Finds a run's differences by type, column, group and recurrence. */
import type { Recurrence } from '../core/history/recurrence';
import type { DifferenceType } from '../core/run/difference';
import { storable, store } from './client';
import { openIn } from './fixed-sets';
import { Prisma } from './generated/client';

export interface DifferenceFilter {
  runId: string;
  type?: DifferenceType;
  column?: string;
  recurrence?: Recurrence;
  /** Members of any of these groups. */
  groups?: number[];
}

interface Fields {
  ids: { id: string; type: DifferenceType };
  whole: { id: string; body: string; skipReason: string | null; recurrence: Recurrence | null };
}

const FIELDS = { ids: Prisma.sql`id, type`, whole: Prisma.sql`id, body, "skipReason", recurrence` };

/** IS TRUE keeps each list a hash that is made once. As a join, with no statistics, it may be read for every row. */
function membership(runId: string, groups: number[]): Prisma.Sql {
  const chosen = Prisma.sql`(SELECT * FROM "DifferenceGroup" WHERE "runId" = ${runId} AND index = ANY(${groups}::int[])) g`;
  return Prisma.sql`((id IN (SELECT unnest(g.members) FROM ${chosen} WHERE cardinality(g.columns) = 0)) IS TRUE OR EXISTS (
    SELECT FROM unnest(columns) name
    WHERE ((id, name) IN (SELECT member, own FROM ${chosen}, unnest(g.columns) own, unnest(g.members) member)) IS TRUE))`;
}

function conditionOf({ runId, type, column, recurrence, groups }: DifferenceFilter): Prisma.Sql {
  const conditions = [
    openIn(runId),
    type && Prisma.sql`type = ${type}`,
    recurrence && Prisma.sql`recurrence = ${recurrence}`,
    column === undefined ? undefined : Prisma.sql`${storable(column)} = ANY(columns)`,
    groups && membership(runId, groups),
  ];
  return Prisma.join(
    conditions.filter((condition) => condition !== undefined),
    ' AND ',
  );
}

export function listMatching<Kind extends keyof Fields>(
  filter: DifferenceFilter,
  { limit, offset }: { limit: number; offset: number },
  kind: Kind,
): Promise<Fields[Kind][]> {
  return store().$queryRaw`
    SELECT ${FIELDS[kind]} FROM "Difference" WHERE ${conditionOf(filter)} ORDER BY section, position LIMIT ${limit} OFFSET ${offset}`;
}

export async function countMatching(filter: DifferenceFilter): Promise<number> {
  const [row] = await store().$queryRaw<{ count: number }[]>`
    SELECT count(*)::int AS count FROM "Difference" WHERE ${conditionOf(filter)}`;
  return row?.count ?? 0;
}
