import { at } from '../../core/at';
import {
  bareTable,
  type Check,
  type DeclaredIndex,
  type DeclaredTable,
  type Inventory,
  type Lapse,
  type Routine,
  type Trigger,
} from '../../core/structure/inventory';
import type { TableEntry, TableName } from '../../core/table';
import type { Structure } from '../connector';
import type { AttributeRow } from './catalog-sql';
import { columnReader } from './columns';
import { ddl } from './ddl';
import { dialect } from './dialect';
import type { PostgresLink } from './link';
import { sequencesOf } from './sequences';
import * as sql from './structure-sql';

interface TableRow extends Omit<TableEntry, 'isView'> {
  kind: string;
  isPartition: boolean;
  parents: number[];
  readable: boolean;
  query: string | null;
  filled: boolean;
  options: string | null;
  indexSql: string[];
}

interface ColumnRow extends AttributeRow {
  sql: string | null;
  pinned: boolean;
  ownSequence: string | null;
  labels: string[] | null;
}

interface IndexRow extends Omit<DeclaredIndex, 'method' | 'where'> {
  using: string;
  where: string | null;
  valid: boolean;
  fulltext: boolean;
}

interface ConstraintRow {
  name: string;
  kind: string;
  valid: boolean;
  definition: string;
  condition: string | null;
  columns: string[];
  parent: TableName | null;
  parentColumns: string[];
  onDelete: string;
  onUpdate: string;
  deferral: string | null;
  enabling: string[];
}

type TriggerRow = Pick<Trigger, 'name' | 'body' | 'createSql'> & {
  type: number;
  text: string;
  enabling: string[];
};

const ACTIONS: Record<string, string> = { r: 'RESTRICT', c: 'CASCADE', n: 'SET NULL', d: 'SET DEFAULT' };
/** The bits of `tgtype`. */
const EVENTS = { INSERT: 4, UPDATE: 16, DELETE: 8, TRUNCATE: 32 };
const [BEFORE, INSTEAD] = [2, 64];

function tableOf({ schema, name, label, isPartition, readable, query, ...row }: TableRow): DeclaredTable {
  const table = { ...bareTable({ schema, name, label, isView: query !== null }), isPartition };
  if (query === null)
    return { ...table, hidden: readable || isPartition ? undefined : `may not read "${label}"` };
  const [path, select] = [dialect.table(table), query.replace(/;$/, '')];
  const noun = row.kind === 'm' ? 'MATERIALIZED VIEW' : 'VIEW';
  const head =
    row.kind === 'm'
      ? `CREATE ${noun} ${path}`
      : `CREATE OR REPLACE VIEW ${path}${row.options ? ` WITH (${row.options})` : ''}`;
  const view = {
    text: `${select} ${noun} ${row.options ?? ''}`,
    createSql: [`${head} AS\n${select}`, ...row.indexSql].join(';\n'),
    dropSql: `DROP ${noun} ${path}`,
    lapse: row.filled ? undefined : { state: 'not filled', fixSql: `REFRESH MATERIALIZED VIEW ${path}` },
  };
  return { ...table, view };
}

function indexOf(table: TableName, { using, where, valid, fulltext, ...index }: IndexRow): DeclaredIndex {
  return {
    ...index,
    method: fulltext ? 'fulltext' : using.endsWith('gist') ? 'spatial' : using,
    settings: using === 'btree' || using === 'hash' ? undefined : using,
    where: where ?? undefined,
    lapse: valid
      ? undefined
      : { state: 'invalid', fixSql: `REINDEX INDEX ${dialect.table({ ...table, name: index.name })}` },
  };
}

function lapseOf(
  table: TableName,
  { name, valid, definition, enabling, kind }: ConstraintRow,
): Lapse | undefined {
  const change = (words: string): string => `ALTER TABLE ${dialect.table(table)} ${words}`;
  const constraint = `CONSTRAINT ${dialect.quote(name)}`;
  if (definition.endsWith(' NOT ENFORCED')) {
    const remade = `DROP ${constraint}, ADD ${constraint} ${definition.replace(/ NOT ENFORCED$/, '')}`;
    return { state: 'not enforced', fixSql: change(kind === 'f' ? `ALTER ${constraint} ENFORCED` : remade) };
  }
  const fixSql = [...enabling, ...(valid ? [] : [change(`VALIDATE ${constraint}`)])].join(';\n');
  if (enabling.length > 0) return { state: 'not enforced, because its triggers are disabled', fixSql };
  return valid
    ? undefined
    : { state: 'NOT VALID: the rows that were there have never been checked', partly: true, fixSql };
}

function addConstraint(table: DeclaredTable, row: ConstraintRow): void {
  const { name, parent, columns, parentColumns, condition } = row;
  const lapse = lapseOf(table, row);
  const [onDelete = 'NO ACTION', onUpdate = 'NO ACTION'] = [ACTIONS[row.onDelete], ACTIONS[row.onUpdate]];
  if (parent)
    table.foreignKeys.push({
      name,
      lapse,
      columns,
      parent,
      parentColumns,
      onDelete,
      onUpdate,
      deferral: row.deferral ?? undefined,
    });
  else table.checks.push({ name, lapse, sql: condition ?? row.definition, excludes: condition === null });
}

function triggerOf(table: TableName, { type, text, enabling, ...trigger }: TriggerRow): Trigger {
  return {
    ...trigger,
    // Without its own name and its table's.
    text: text.replace(/TRIGGER (?:(?:"[^"]*")+|\S+)/, '').replace(/ ON (?:"[^"]*"|[^\s"])+/, ''),
    timing: type & BEFORE ? 'BEFORE' : type & INSTEAD ? 'INSTEAD OF' : 'AFTER',
    events: Object.entries(EVENTS).flatMap(([event, bit]) => (type & bit ? event : [])),
    dropSql: `DROP TRIGGER ${dialect.quote(trigger.name)} ON ${dialect.table(table)}`,
    lapse: enabling.length > 0 ? { state: 'disabled', fixSql: enabling.join(';\n') } : undefined,
  };
}

function routineOf({
  createSql,
  ...routine
}: Omit<Routine, 'createSql'> & { createSql: string | null }): Routine {
  return {
    ...routine,
    // Out of its quotes, the body is compared word by word.
    text: routine.text ?? createSql?.replace(/\$(?:function|procedure)x*\$/g, ' ') ?? '',
    createSql: createSql?.trim(),
    dropSql: `DROP ROUTINE ${dialect.table(routine)}(${routine.signature.join(', ')})`,
  };
}

/** Any account is told the whole catalog. */
async function readInventory(link: PostgresLink): Promise<Inventory> {
  const schemas = await link.all<{ name: string; isHome: boolean }>(sql.SCHEMAS);
  const rows = await link.all<TableRow & { id: number }>(sql.TABLES);
  const tables = new Map(rows.map((row) => [row.id, tableOf(row)]));
  async function each<T extends object>(
    query: string | (T & { id: number })[],
    add: (table: DeclaredTable, row: T, place: number) => unknown,
  ): Promise<void> {
    for (const [place, row] of (typeof query === 'string'
      ? await link.all<T & { id: number }>(query)
      : query
    ).entries()) {
      const table = tables.get(row.id);
      if (table) add(table, row, place);
    }
  }
  await each<TableRow>(
    rows,
    (table, { parents }) => (table.parents = parents.flatMap((id) => tables.get(id) ?? [])),
  );

  const attributes = await link.all<ColumnRow & { id: number }>(sql.COLUMNS);
  const columns = await columnReader(link)(attributes);
  await each<ColumnRow>(
    attributes,
    (table, { sql: filler, generated, identity, pinned, ownSequence, labels }, place) => {
      const column = at(columns, place);
      const sequence = /^nextval\('(.*)'::regclass\)(?:::\w+)?$/
        .exec(filler ?? '')?.[1]
        ?.replaceAll("''", "'");
      table.columns.push({
        ...column,
        type: labels ? { ...column.type, labels } : column.type,
        [generated ? 'generation' : 'default']: filler ?? undefined,
        counter: identity || sequence ? 'declared' : undefined,
        pinned,
        storage: {
          ...column.storage,
          ownSequence: ownSequence ?? undefined,
          sharedSequence: ownSequence ? undefined : sequence,
        },
      });
    },
  );
  await each<IndexRow>(sql.INDEXES, (table, row) => table.indexes.push(indexOf(table, row)));
  await each(sql.CONSTRAINTS, addConstraint);
  await each<Check>(sql.DOMAIN_CHECKS, (table, check) => table.checks.push(check));
  await each<TriggerRow>(sql.TRIGGERS, (table, row) => table.triggers.push(triggerOf(table, row)));
  return {
    engine: 'postgresql',
    lexis: dialect.lexis,
    home: schemas.find(({ isHome }) => isHome)?.name ?? 'public',
    schemas: schemas.map(({ name }) => name),
    tables: [...tables.values()],
    routines: (await link.all<Parameters<typeof routineOf>[0]>(sql.ROUTINES)).map(routineOf),
    blindSpots: [],
  };
}

export function structureOf(link: PostgresLink): Structure {
  return { ddl, read: () => readInventory(link), sequences: (tables) => sequencesOf(link, tables) };
}
