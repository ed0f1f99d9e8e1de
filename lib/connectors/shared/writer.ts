import { RowproofError } from '../../core/errors';
import type { Reference, TableShape } from '../../core/table';
import { countOf } from '../../core/wording';
import type { Writer } from '../connector';
import { RowError } from '../row-error';
import { allRows, INTEGER, type SqlDatabase, type WriteCatalog, type WriteLink } from './link';
import { reachOf } from './reach';
import { keyFieldsOf, keyIn, selectList } from './reads';
import { scriptWriter } from './script';
import { lookupRows, requireTable } from './session';
import type { WriteDialect } from './write-dialect';
import { referringSql, writeStatements } from './writes';

export function sqlWriter(
  database: SqlDatabase & { link: WriteLink; catalog: WriteCatalog },
  writing: WriteDialect,
): Writer {
  const { link, catalog, dialect, label } = database;
  let rehearsing = false;
  function write(sql: string): Promise<number> {
    if (rehearsing && writing.atOnce) return link.execute(`${writing.atOnce} ${sql}`);
    return rehearsing && link.executeAtOnce ? link.executeAtOnce(sql) : link.execute(sql);
  }

  async function requireRollback(table: TableShape): Promise<void> {
    const why = await catalog.whyIrreversible?.(table);
    if (why) {
      throw new RowproofError(
        'QUERY_FAILED',
        `${label}: "${table.label}" is not written to, because a write that went wrong could not be rolled back: ${why}.`,
      );
    }
  }

  function readReferring({ from, columns }: Reference): Promise<unknown> {
    const tests = columns.map((name) => `${dialect.quote(name)} IS NULL`).join(' AND ');
    const sql = `SELECT COUNT(*) FROM ${dialect.table(from)} WHERE ${tests} AND 1 = 0`;
    return allRows(link, { everyRow: true }, sql, [INTEGER]);
  }

  return {
    feedOf: catalog.feedOf,
    checkSequences: catalog.checkSequences,
    statementLimit: link.statementLimit,
    script: scriptWriter(writing),
    reach: (table) =>
      reachOf({ catalog, findTable: (name) => requireTable(catalog, label, name), readReferring }, table),
    lookup: (read, keys) => lookupRows(database, read, keys, writing.lockClause),

    referredKeys(read, keys, reference) {
      const [{ table }, fields] = [read, keyFieldsOf(read)];
      const condition = `${keyIn(dialect, read, keys, 'searched')} AND ${referringSql(dialect, table, reference)}`;
      const sql = `SELECT ${selectList(dialect, table, fields)} FROM ${dialect.table(table)} WHERE ${condition}`;
      return allRows(link, table, sql, fields);
    },

    async transaction(work) {
      try {
        for (const sql of [writing.begin, ...writing.waitBriefly]) await link.execute(sql);
        const result = await work();
        await link.execute('COMMIT');
        return result;
      } catch (error) {
        // If this fails too, the connection is gone and the server has rolled back.
        await link.execute('ROLLBACK').catch(() => undefined);
        throw error;
      }
    },

    async rehearse(table, work) {
      const [begin = '', ...rest] = writing.beginRehearsal(dialect.table(table));
      await link.execute(begin);
      try {
        rehearsing = true;
        for (const sql of rest) await link.execute(sql);
        await work();
      } finally {
        rehearsing = false;
        // Its failure must end the job, or the next transaction could commit these writes.
        await link.execute('ROLLBACK');
      }
    },

    async apply(read, changes) {
      if (changes.length === 0) return requireRollback(read.table);
      for (const { sql, rows } of writeStatements(writing, read, changes, link.statementLimit)) {
        const matched = await write(sql);
        if (matched !== rows)
          throw new RowError(
            'row',
            `${label}: a write meant for ${countOf(rows, 'row')} matched ${matched}, so it was rolled back.`,
          );
      }
    },

    render: (read, changes) =>
      writeStatements(writing, read, changes, link.statementLimit).map(({ sql }) => sql),
  };
}
