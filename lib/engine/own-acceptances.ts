import type { Session } from '../connectors/connector';
import type { Acceptance } from '../core/acceptances/entry';
import { meansTable, possiblyAbout } from '../core/acceptances/tables';
import { awaitBoth, type Both, sides } from '../core/side';
import type { TableEntry } from '../core/table';

/** The entries that are about this pair. A name that is not exact is held against the database's other tables. */
export async function ownAcceptances(
  entries: Acceptance[],
  tables: Both<TableEntry>,
  sessions: Both<Session>,
): Promise<Acceptance[]> {
  const likely = possiblyAbout(entries, [tables.source.label, tables.target.label]);
  const inexact = new Set(
    likely.flatMap(({ table }) => (table && table !== tables.source.label ? table : [])),
  );
  if (inexact.size === 0) return likely;
  const listed = await awaitBoth((side) => sessions[side].listTables());
  const claims = sides.map((side) => {
    const { label } = tables[side];
    return { label, among: [tables[side], ...listed[side].filter((table) => table.label !== label)] };
  });
  const foreign = new Set([...inexact].filter((name) => !meansTable(name, claims)));
  return likely.filter(({ table = '' }) => !foreign.has(table));
}
