import type { Endpoint } from '../../core/endpoint';
import { entryOf } from '../../core/group-by';
import { readJournal } from './read-journal';
import { leftToUndo } from './undone';

export interface JournalSummary {
  startedAt: string;
  by: string;
  withoutTriggers: boolean;
  undone: boolean;
  tables: { table: string; inserted: number; updated: number; deleted: number; skipped: number }[];
}

/** What a repair is known to have written. It refuses what an undo would. */
export async function summarizeJournal(path: string, target: Endpoint): Promise<JournalSummary> {
  const journal = await readJournal(path, target);
  await journal.close();
  const tables = new Map<string, JournalSummary['tables'][number]>();
  const tableNamed = (table: string): JournalSummary['tables'][number] =>
    entryOf(tables, table, () => ({ table, inserted: 0, updated: 0, deleted: 0, skipped: 0 }));
  for (const { index, counts, doubtful, discarded } of journal.batches) {
    if (doubtful || discarded) continue;
    const table = tableNamed(journal.tables.get(index)?.table ?? '');
    table.inserted += counts.insert;
    table.updated += counts.update;
    table.deleted += counts.delete;
  }
  for (const [table, rows] of journal.end?.skipped ?? []) tableNamed(table).skipped += rows;
  const { startedAt, by, options } = journal.start;
  const undone = leftToUndo(path, journal.checksum) !== undefined;
  return { startedAt, by, withoutTriggers: options.withoutTriggers, undone, tables: [...tables.values()] };
}
