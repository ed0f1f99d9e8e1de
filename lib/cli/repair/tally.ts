import { at } from '../../core/at';
import type { FixKind } from '../../core/reconcile/decide-fix';
import { MOST_SKIPPED } from '../../core/reconcile/request';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import type { Journal, Receipt, Skipped, TableResult, WriteSet } from '../../engine/repair/journal';

export interface TableTally extends Record<FixKind | 'resolved' | 'skipped', number> {
  table: string;
  targetTable: string;
  notices: Notice[];
  /** Of all tables together, only the first are listed. */
  listed: Skipped[];
}

const NOTHING_KEPT: Receipt = { confirm: () => Promise.resolve(), discard: () => Promise.resolve() };

/** Counts what becomes of each table's rows. */
export class Tally {
  tables: TableTally[] = [];
  sql: string[] = [];
  /** Rows whose commit was begun and not confirmed. */
  inDoubt = 0;
  private room = MOST_SKIPPED;

  /** Adds a table, and gives its journal. */
  add(
    { table, layout }: { table: string; layout: Layout },
    hooks: { keep?(set: WriteSet): Receipt | undefined; skip?(id: string): void },
  ): Journal {
    const counts = { insert: 0, update: 0, delete: 0, resolved: 0, skipped: 0 };
    const tally: TableTally = {
      table,
      targetTable: layout.tables.target.name,
      ...counts,
      notices: [],
      listed: [],
    };
    this.tables.push(tally);
    return {
      willCommit: async (set) => {
        const receipt = await Promise.resolve(hooks.keep?.(set) ?? NOTHING_KEPT);
        this.inDoubt += set.writes.length;
        return {
          confirm: () => {
            this.inDoubt -= set.writes.length;
            for (const { kind } of set.writes) tally[kind]++;
            return receipt.confirm();
          },
          discard: () => {
            this.inDoubt -= set.writes.length;
            return receipt.discard();
          },
        };
      },
      settle: (results) => {
        for (const item of results) {
          tally[item.result]++;
          if (item.result !== 'skipped') continue;
          hooks.skip?.(item.id);
          if (this.room-- > 0) tally.listed.push(item);
        }
        return Promise.resolve();
      },
    };
  }

  /** Puts the tables in the order in which they were written. */
  finish(results: TableResult[]): void {
    this.tables = results.map(({ index, notices }) => ({ ...at(this.tables, index), notices }));
    this.sql = results.flatMap(({ sql }) => sql);
  }
}
