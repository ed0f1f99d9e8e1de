/** The catalog is in the process, so a query for each table costs no round trip. A counter never lags: the next row id is past the largest. */
import { isRowproofError } from '../../core/errors';
import { isSymbol, isWord, type Token } from '../../core/sql/tokens';
import {
  bareTable,
  type DeclaredIndex,
  type DeclaredTable,
  type ForeignKey,
  type Inventory,
  type Trigger,
} from '../../core/structure/inventory';
import type { TableEntry } from '../../core/table';
import type { Structure } from '../connector';
import { checksIn, enclosed, itemsOf } from '../shared/create-table';
import { groupRows } from '../shared/group';
import { nameIn } from '../shared/lineage';
import { tokensOf } from '../shared/projection';
import { ddl } from './ddl';
import { dialect } from './dialect';
import type { SqliteLink } from './link';
import { declaredType } from './types';

const { lexis, quote } = dialect;

/** A word by itself is a text, unless it is one of these. */
const BARE_TEXT = /^(?!(?:null|true|false|current_(?:date|time|timestamp))$)[a-z_]\w*$/i;

interface ColumnRow {
  name: string;
  type: string;
  notnull: number;
  dflt_value: string | null;
  pk: number;
  hidden: number;
}

function textFrom(sql: string, tokens: Token[], word: string): string | undefined {
  const first = tokens[tokens.findIndex((token) => isWord(token, word)) + 1];
  return first === tokens[0] ? undefined : sql.slice(first?.start, tokens.at(-1)?.end);
}

function triggerOf(name: string, sql: string): Trigger {
  const tokens = tokensOf(sql, lexis);
  const event = tokens.findIndex((token) => isWord(token, 'INSERT', 'UPDATE', 'DELETE'));
  const timing = isWord(tokens[event - 1], 'AFTER')
    ? 'AFTER'
    : isWord(tokens[event - 1], 'OF')
      ? 'INSTEAD OF'
      : 'BEFORE';
  return {
    name,
    timing,
    events: [tokens[event]?.text.toUpperCase() ?? ''],
    body: textFrom(sql, tokens, 'BEGIN') ?? '',
    text: `${timing} ${sql.slice(tokens[event]?.start).replace(/\bFOR\s+EACH\s+ROW\b/i, '')}`,
    createSql: sql,
    dropSql: `DROP TRIGGER ${quote(name)}`,
  };
}

function readInventory(link: SqliteLink, entries: TableEntry[]): Inventory {
  const stored = link.query<{ type: string; name: string; table: string; sql: string | null }>(
    'SELECT type, name, tbl_name AS "table", sql FROM sqlite_schema',
  );
  const definitions = new Map(
    stored.flatMap(({ type, name, sql }) => (type === 'trigger' ? [] : [[name, sql ?? ''] as const])),
  );
  const tables = new Map(entries.map((entry) => [entry.name.toLowerCase(), bareTable(entry)]));
  const primaryKeyOf = (table: string): string[] =>
    link
      .query<{ name: string }>('SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk', table)
      .map(({ name }) => name);

  function indexesOf(table: string): DeclaredIndex[] {
    const parts = link.query<{
      index: string;
      unique: number;
      origin: string;
      name: string | null;
      desc: number;
      coll: string;
    }>(
      'SELECT l.name AS "index", l."unique", origin, p.name, "desc", coll FROM pragma_index_list(?) l, pragma_index_xinfo(l.name) p WHERE key ORDER BY origin <> \'pk\', 1, seqno',
      table,
    );
    return groupRows(parts, ({ index }) => index).map((group) => {
      const [{ index: name, unique, origin }] = group;
      const sql = definitions.get(name) ?? '';
      const items = itemsOf(sql, lexis).map((item) =>
        isWord(item.at(-1), 'ASC', 'DESC') ? item.slice(0, -1) : item,
      );
      return {
        name,
        primary: origin === 'pk',
        unique: unique === 1,
        method: 'btree',
        where: textFrom(sql, tokensOf(sql, lexis), 'WHERE'),
        parts: group.map(({ name: column, desc, coll }, place) => ({
          ...(column === null
            ? { expression: sql.slice(items[place]?.[0]?.start, items[place]?.at(-1)?.end) }
            : { column }),
          descending: desc === 1,
          modifier: coll.toUpperCase() === 'BINARY' ? undefined : `COLLATE ${coll.toUpperCase()}`,
        })),
      };
    });
  }

  function foreignKeysOf({ schema, name }: TableEntry): ForeignKey[] {
    const parts = link.query<{
      id: number;
      table: string;
      from: string;
      to: string | null;
      on_delete: string;
      on_update: string;
    }>('SELECT * FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq', name);
    return groupRows(parts, ({ id }) => String(id)).map((group) => {
      const [{ table, to, on_delete: onDelete, on_update: onUpdate }] = group;
      const columns = group.map(({ from }) => from);
      const parent = { schema, name: tables.get(table.toLowerCase())?.name ?? table };
      const parentColumns = to === null ? primaryKeyOf(table) : group.map((part) => part.to ?? '');
      return {
        name: `${name}_${columns.join('_')}_fkey`,
        columns,
        parent,
        parentColumns,
        onDelete,
        onUpdate,
      };
    });
  }

  function describe(table: DeclaredTable, sql: string): void {
    const rows = link.query<ColumnRow>('SELECT * FROM pragma_table_xinfo(?) WHERE hidden <> 1', table.name);
    const items = itemsOf(sql, lexis);
    table.indexes = indexesOf(table.name);
    // A primary key with no index of its own is the row id.
    const rowid = table.indexes.some(({ primary }) => primary)
      ? undefined
      : rows.find(({ pk }) => pk > 0)?.name;
    if (rowid !== undefined)
      table.indexes.unshift({
        name: `${table.name}_pkey`,
        primary: true,
        unique: true,
        method: 'btree',
        parts: [{ column: rowid }],
      });
    const counter = items.flat().some((token) => isWord(token, 'AUTOINCREMENT')) ? 'declared' : 'implied';
    table.columns = rows.map(({ name, type, notnull, dflt_value: value, hidden }) => {
      const item = (hidden > 1 && items.find(([first]) => first && nameIn(first) === name)) || [];
      const start = item.findIndex((token, place) => isWord(item[place - 1], 'AS') && isSymbol(token, '('));
      return {
        name,
        nativeType: type || 'any',
        type: { ...declaredType(type), holdsAnyCell: true },
        nullable: !notnull,
        sortable: true,
        generated: hidden > 1,
        default: value && BARE_TEXT.test(value) ? dialect.quoteText(value) : (value ?? undefined),
        generation: enclosed(sql, item, start),
        counter: name === rowid ? counter : undefined,
        storage: {},
      };
    });
    table.foreignKeys = foreignKeysOf(table);
    table.checks = checksIn(table.name, sql, items);
  }

  for (const table of tables.values()) {
    const sql = definitions.get(table.name) ?? '';
    try {
      if (table.isView) table.view = { text: sql, createSql: sql, dropSql: `DROP VIEW ${quote(table.name)}` };
      else describe(table, sql);
    } catch (error) {
      // A virtual table whose module is not here.
      if (!isRowproofError(error) || error.code !== 'QUERY_FAILED') throw error;
      table.hidden = `cannot read "${table.label}" (${error.message})`;
    }
  }
  for (const { type, name, table, sql } of stored)
    if (type === 'trigger') tables.get(table.toLowerCase())?.triggers.push(triggerOf(name, sql ?? ''));
  return {
    engine: 'sqlite',
    lexis,
    home: 'main',
    schemas: ['main'],
    tables: [...tables.values()],
    routines: [],
    blindSpots: [],
  };
}

export function structureOf(link: SqliteLink, listTables: () => Promise<TableEntry[]>): Structure {
  return { ddl, read: async () => readInventory(link, await listTables()) };
}
