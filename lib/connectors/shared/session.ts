import { RowproofError } from '../../core/errors';
import { findTable } from '../../core/names';
import type { Reference, TableEntry, TableShape } from '../../core/table';
import { type Field, rowsOf } from '../../core/values/batch';
import { isNull, NULL, type Row, type Value } from '../../core/values/value';
import { countOf, quoteAll } from '../../core/wording';
import type { Session } from '../connector';
import { RowError, ValueLost } from '../row-error';
import type { Dialect } from './dialect';
import { digestSql } from './digest';
import type { Catalog, Link } from './link';
import { aggregateOf, measureSql } from './measures';
import { reachOf, tableBehind } from './reach';
import {
  fromSql,
  keyColumnsOf,
  keyFieldsOf,
  largestSql,
  lookupSql,
  operandsOf,
  referredSql,
  scanSql,
  selectWord,
  tableSql,
} from './reads';
import { withinLimit } from './statement-limit';
import { writeStatements } from './writes';

const NUMBER: Field = {
  column: {
    name: 'number',
    nativeType: '',
    type: { kind: 'integer' },
    nullable: true,
    sortable: true,
    storage: {},
  },
};

function textOf(value: Value | undefined): string {
  return !value || isNull(value) ? '' : value.value;
}

/** A session on any SQL database, made from the three parts in which they differ. */
export function sqlSession(link: Link, catalog: Catalog, dialect: Dialect, label: string): Session {
  let rehearsing = false;
  function write(sql: string): Promise<number> {
    const { atOnce } = dialect.locking;
    if (rehearsing && atOnce) return link.execute(`${atOnce} ${sql}`);
    return rehearsing && link.executeAtOnce ? link.executeAtOnce(sql) : link.execute(sql);
  }

  async function allRows(
    { everyRow }: Pick<TableShape, 'everyRow'>,
    sql: string,
    fields: readonly Field[],
  ): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const batch of link.rows(sql, fields, undefined, everyRow))
      for (const row of rowsOf(batch, fields)) rows.push(row);
    return rows;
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

  async function find(name: string): Promise<TableEntry> {
    const listed = await catalog.listTables();
    const table = findTable(name, listed) ?? findTable(name, (await catalog.tablesNamed?.(name)) ?? []);
    if (table) return table;
    throw noSuchTable(label, name, listed);
  }

  async function readReferring({ from, columns }: Reference): Promise<true> {
    const tests = columns.map((name) => `${dialect.quote(name)} IS NULL`).join(' AND ');
    const sql = `SELECT COUNT(*) FROM ${tableSql(dialect, from)} WHERE ${tests} AND 1 = 0`;
    await allRows({ everyRow: true }, sql, [NUMBER]);
    return true;
  }

  const surveyor = { catalog, findTable: find, readReferring };
  return {
    describeServer: () => catalog.describeServer(),
    listTables: () => catalog.listTables(),
    describeTable: (table) => catalog.describeTable(table),
    identify: async (table) => catalog.identify?.(table),
    homeOf: async (table) => catalog.homeOf(await tableBehind(surveyor, table)),
    hiddenColumns: async (table) => catalog.hiddenColumns?.(table),
    reach: (table) => reachOf(surveyor, table),
    feedOf: async (table) => catalog.feedOf?.(table),
    checkSequences: async (table) => (await catalog.checkSequences?.(table)) ?? [],
    close: () => link.close(),
    findTable: find,
    statementLimit: link.statementLimit,

    async describeExpression(table, sql) {
      const column = await catalog.describeQuery(
        `SELECT (${sql}) AS rowproof_0 FROM ${tableSql(dialect, table)}`,
      );
      return { ...column, name: sql, expression: sql };
    },

    suggestIndex(read) {
      const columns = keyColumnsOf(read);
      if (read.table.isView || columns.some(({ expression, sortable }) => expression || !sortable))
        return undefined;
      const keys = columns.map((column) => ({ column, ref: dialect.quote(column.name) }));
      return dialect.createIndex(
        tableSql(dialect, read.table),
        dialect.quote(`${read.table.name.slice(0, 40)}_key_order`),
        keys,
      );
    },

    async count(table, where) {
      const [row] = await allRows(
        table,
        `${selectWord(table)} COUNT(*) ${fromSql(dialect, { table, fields: [], key: [], where }, {})}`,
        [NUMBER],
      );
      return Number(textOf(row?.[0]));
    },

    scan: (read, selection, order) =>
      link.rows(scanSql(dialect, read, selection, order), read.fields, undefined, read.table.everyRow),

    async keyAt(read, range, rows) {
      const fields = keyFieldsOf(read);
      const [key] = await allRows(
        read.table,
        `${scanSql(dialect, read, { keys: range, limit: 1 }, 'key', fields)} OFFSET ${rows - 1}`,
        fields,
      );
      return key;
    },

    canBound: (read, key) => operandsOf(dialect, read, key, 'ordered') !== undefined,

    async digest(read, fields, selection) {
      if (!dialect.hashing) throw new Error('This database cannot hash rows');
      const [row = []] = await allRows(
        read.table,
        digestSql(dialect, dialect.hashing, read, fields, selection),
        Array<Field>(5 + fields.filter(({ digits }) => digits !== null).length).fill(NUMBER),
      ).catch((error: unknown) => {
        // Such rows may yet be read one by one. Until then they have a count and no hash.
        if (!(error instanceof ValueLost)) throw error;
        return allRows(read.table, `SELECT COUNT(*) ${fromSql(dialect, read, selection)}`, [NUMBER]);
      });
      const [rows, hashed, distinct, low, high, ...changed] = row.map(textOf);
      return {
        rows: Number(rows),
        hash: hashed === rows && distinct === rows ? `${rows}:${low}:${high}` : null,
        rounded: fields.map(({ digits }) => (digits === null ? 0 : Number(changed.shift() ?? 0))),
      };
    },

    async measure(read, measures) {
      const { measuring } = dialect;
      const aggregates = measures.map((measure) => aggregateOf(dialect, measuring, read.table, measure));
      const possible = aggregates.filter((aggregate) => aggregate !== undefined);
      const values: Value[] = [];
      for (let from = 0; from < possible.length; from += measuring.atOnce) {
        const some = possible.slice(from, from + measuring.atOnce);
        const fields = some.map(({ field }) => field);
        const [row = [], ...more] = await allRows(
          read.table,
          `${measureSql(dialect, read, some)} LIMIT 2`,
          fields,
        );
        if (row.length === 0 || more.length > 0)
          throw new RowproofError(
            'INVALID_SQL',
            'A custom metric must be an aggregate that gives one value.',
          );
        values.push(...row);
      }
      let next = 0;
      return aggregates.map((aggregate) => aggregate && values[next++]);
    },

    async *lookup(read, keys, lock) {
      const fields = read.where ? [...read.fields, NUMBER] : read.fields;
      const sqlOf = (some: readonly Row[]): string => lookupSql(dialect, read, some, lock === 'lock');
      for (const { sql } of withinLimit(keys, sqlOf, link.statementLimit))
        for await (const batch of link.rows(sql, fields, undefined, read.table.everyRow))
          yield rowsOf(batch, fields).map((row) => ({
            inScope: !read.where || textOf(row.pop()) === '1',
            row,
          }));
    },

    referredKeys: (read, keys, reference) =>
      allRows(read.table, referredSql(dialect, read, keys, reference), keyFieldsOf(read)),

    largest: async (table, column) =>
      (await allRows(table, largestSql(dialect, table, column), [{ column }]))[0]?.[0] ?? NULL,

    async transaction(work) {
      try {
        for (const sql of dialect.locking.begin) await link.execute(sql);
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
      const [begin = '', ...rest] = dialect.locking.beginRehearsal(tableSql(dialect, table));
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
      for (const { sql, rows } of writeStatements(dialect, read, changes, link.statementLimit)) {
        const matched = await write(sql);
        if (matched !== rows)
          throw new RowError(
            'row',
            `${label}: a write meant for ${countOf(rows, 'row')} matched ${matched}, so it was rolled back.`,
          );
      }
    },

    render: (read, changes) =>
      writeStatements(dialect, read, changes, link.statementLimit).map(({ sql }) => sql),
  };
}

export function noSuchTable(label: string, name: string, listed: TableEntry[]): RowproofError {
  return new RowproofError(
    'TABLE_NOT_FOUND',
    `${label}: there is no table "${name}", or this account may not see it.${suggest(name, listed)}`,
  );
}

function suggest(name: string, tables: TableEntry[]): string {
  const stem = name.toLowerCase().replaceAll('_', '').slice(0, 4);
  const similar = tables
    .filter((table) => table.name.toLowerCase().replaceAll('_', '').startsWith(stem))
    .slice(0, 5);
  return similar.length === 0 ? '' : ` Similar names: ${quoteAll(similar.map(({ label }) => label))}.`;
}
