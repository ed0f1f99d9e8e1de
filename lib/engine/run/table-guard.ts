/** A table is read in many queries, and between two of them it may be altered, emptied, or give its name to another. */
import type { Session } from '../../connectors/connector';
import { RowproofError } from '../../core/errors';
import type { PlanSide } from '../../core/plan/plan';
import type { RunSpec } from '../../core/run/spec';
import { awaitBoth, type Both, bothSides, type Side, sides } from '../../core/side';
import type { TableIdentity, TableShape } from '../../core/table';
import { prepareSides } from '../prepare';
import type { Access } from '../session-pool';
import type { Work } from './ledger';
import { requireSameColumns } from './column-guard';

export type Identities = Work['identities'];

/** A plan's reads, or its sides. */
type Tables = Both<{ table: TableShape }>;

export function identify(tables: Tables, sessions: Both<Session>): Promise<Identities> {
  return awaitBoth(async (side) => sessions[side].identify?.(tables[side].table));
}

/** Partitions come and go in a healthy table, so one part that is left is enough. */
function isAnother(before: TableIdentity | undefined, now: TableIdentity | undefined): boolean {
  if (!before?.marks.length || !now?.marks.length || before.origin !== now.origin) return false;
  const known = new Set(before.marks);
  return !now.marks.some((mark) => known.has(mark));
}

export function replacedSide(before: Identities, now: Identities): Side | undefined {
  return sides.find((side) => isAnother(before?.[side], now?.[side]));
}

export async function requireSameTables(
  tables: Tables,
  sessions: Both<Session>,
  before: Identities,
): Promise<void> {
  const side = before && replacedSide(before, await identify(tables, sessions));
  if (!side) return;
  throw new RowproofError(
    'TABLE_CHANGED',
    `The ${side} table "${tables[side].table.label}" was truncated, rebuilt or replaced while it was being compared, so there is no verdict. Start a new run.`,
  );
}

/**
 * Ends a count, or a step of a workflow: the tables must be the ones that were prepared, and must still pass all that
 * `prepareSides` refuses. It reads no row, so a table that declares no columns is held only to its edition and identity.
 */
export async function requireUnchanged(
  { databases, sessions, restrictions }: Access,
  spec: RunSpec,
  before: { sides: Both<PlanSide>; identities?: Identities },
): Promise<void> {
  const tables = bothSides((side) => before.sides[side].table);
  const now = await awaitBoth(async (side) => {
    const [session, { schema, name, label, isView }] = [sessions[side], tables[side]];
    const table = await session.describeTable({ schema, name, label, isView });
    return session.adopt ? { ...tables[side], edition: table.edition } : table;
  });
  requireSameColumns(tables, now);
  await requireSameTables(before.sides, sessions, before.identities);
  await prepareSides(databases, sessions, { spec, ends: databases.ends, restrictions, epochs: [] }, now);
}
