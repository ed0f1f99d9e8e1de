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
  if (groups.length === 1) {
    return Prisma.sql`COALESCE(columns && (SELECT NULLIF(g.columns, '{}') FROM ${chosen}), true)
      AND (id IN (SELECT unnest(g.members) FROM ${chosen})) IS TRUE`;
  }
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

export async function pageMatching<Kind extends keyof Fields>(
  filter: DifferenceFilter,
  { limit, offset }: { limit: number; offset: number },
  kind: Kind,
): Promise<{ rows: Fields[Kind][]; total: number }> {
  const matching = Prisma.sql`FROM "Difference" WHERE ${conditionOf(filter)}`;
  // One pass gives both the page and the total. Only a page past the end has no row to carry the total.
  const rows = await store().$queryRaw<(Fields[Kind] & { total: number })[]>`
    SELECT ${FIELDS[kind]}, total FROM (
      SELECT ctid AS place, count(*) OVER ()::int AS total ${matching} ORDER BY section, position LIMIT ${limit} OFFSET ${offset}
    ) page, LATERAL (SELECT * FROM "Difference" WHERE ctid = page.place OFFSET 0) d ORDER BY section, position`;
  const [counted] =
    rows.length > 0
      ? rows
      : await store().$queryRaw<{ total: number }[]>`SELECT count(*)::int AS total ${matching}`;
  return { rows, total: counted?.total ?? 0 };
}
