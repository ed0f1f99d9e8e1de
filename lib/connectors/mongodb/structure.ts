/** Collections, views and indexes. */
import { BSON, type Document, type IndexDescriptionInfo, MongoServerError } from 'mongodb';
import type { Ddl } from '../../core/structure/ddl';
import {
  bareTable,
  type DeclaredIndex,
  type DeclaredTable,
  type IndexPart,
  type Inventory,
} from '../../core/structure/inventory';
import type { Structure } from '../connector';
import { infosOf } from './catalog';
import { lexis } from './filter';
import type { Link } from './link';
import { ID } from './paths';
import { collectionCall } from './render';

const METHODS: Readonly<Record<string, string>> = {
  text: 'fulltext',
  hashed: 'hash',
  '2d': 'spatial',
  '2dsphere': 'spatial',
};
const KEYS: Readonly<Record<string, string>> = { fulltext: 'text', spatial: '2dsphere' };
const NOT_NULL = { $type: ['number', 'string', 'object', 'array', 'binData', 'objectId', 'bool', 'date'] };

const json = (value: unknown): string => BSON.EJSON.stringify(value);
/** As the shell takes it. */
const spell = (text: string): string =>
  /"\$(?:date|oid|number|binary|regular)/.test(text) ? `EJSON.deserialize(${text})` : text;
/** Its version is the server's. */
const collationOf = (collation?: Document): Document | undefined =>
  collation && { ...collation, version: undefined };
const defined = (document: Document): Document => JSON.parse(JSON.stringify(document)) as Document;

function indexOf(collection: string, index: IndexDescriptionInfo): DeclaredIndex {
  const { name = '', key, sparse, expireAfterSeconds, partialFilterExpression: filter, weights } = index;
  const parts = Object.entries(key).flatMap(([column, value]): IndexPart[] => {
    if (column === '_fts')
      return Object.keys(weights ?? {}).map((field) => ({ column: field, modifier: 'text' }));
    return column === '_ftsx'
      ? []
      : [typeof value === 'string' ? { column, modifier: value } : { column, descending: value < 0 }];
  });
  // A filter that only leaves out documents without a value is how a collection says what SQL's indexes always do.
  const narrows = Object.entries((filter ?? {}) as Record<string, Document | null>).some(
    ([field, test]) => !(field in key) || !(test?.$exists === true || test?.$type),
  );
  const collation = collationOf(index.collation);
  const fixSql = `db.runCommand(${json({ collMod: collection, index: { name, hidden: false } })})`;
  return {
    name,
    parts,
    primary: name === '_id_',
    unique: name === '_id_' || index.unique === true,
    method: METHODS[parts.find(({ modifier }) => modifier)?.modifier ?? ''] ?? 'btree',
    where: narrows ? json(filter) : undefined,
    settings: JSON.stringify(
      defined({
        sparse: sparse || undefined,
        expireAfterSeconds,
        collation,
        partialFilterExpression: filter && BSON.EJSON.serialize(filter),
      }),
    ),
    lapse: index.hidden ? { state: 'hidden from queries', partly: index.unique, fixSql } : undefined,
  };
}

function addIndex(
  table: DeclaredTable,
  { name, unique, method, parts, settings, countsNull }: DeclaredIndex,
): string | undefined {
  const fields = parts.map(({ column = '' }) => column);
  if (
    fields.includes('') ||
    fields.join() === ID ||
    (!settings && !['btree', 'hash', ...Object.keys(KEYS)].includes(method))
  )
    return undefined;
  const key = parts.map(
    ({ column, modifier, descending }) =>
      `${json(column)}: ${json(modifier ?? KEYS[method] ?? (descending ? -1 : 1))}`,
  );
  // To a collection, two documents without a value collide.
  const optional =
    unique && !countsNull
      ? fields.filter((field) => table.columns.some((column) => column.name === field && column.nullable))
      : [];
  const partialFilterExpression =
    optional.length > 0 ? Object.fromEntries(optional.map((field) => [field, NOT_NULL])) : undefined;
  const options = {
    name,
    unique: unique || undefined,
    ...(settings ? (JSON.parse(settings) as Document) : { partialFilterExpression }),
  };
  return `${collectionCall(table.name)}.createIndex({${key.join(', ')}}, ${spell(JSON.stringify(options))})`;
}

const ddl: Ddl = {
  addIndex,
  createTable: (table) =>
    [
      `db.createCollection(${json(table.name)})`,
      ...table.indexes.flatMap((index) => addIndex(table, index) ?? []),
    ].join(';\n'),
};

async function readInventory(link: Link): Promise<Inventory> {
  const { db, session } = link;
  const schema = db.databaseName;
  const unlessRefused = <T>(ask: () => Promise<T>): Promise<T | undefined> =>
    link.run(() =>
      ask().catch((error: Error) => (error instanceof MongoServerError ? undefined : Promise.reject(error))),
    );
  const all = await unlessRefused(() => db.listCollections({}, { session, nameOnly: false }).toArray());
  const infos = (all ?? (await link.run(() => infosOf(link)))).filter(
    ({ name }) => !name.startsWith('system.'),
  );
  const tables: DeclaredTable[] = [];
  for (const { name, type, options } of infos.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const table = bareTable({ schema, name, label: name, isView: type === 'view' });
    if (table.isView) {
      const text = options ? `${json(options.viewOn)}, ${spell(json(options.pipeline))}` : null;
      table.view = {
        text,
        createSql: text ? `db.createView(${json(name)}, ${text})` : undefined,
        dropSql: `${collectionCall(name)}.drop()`,
      };
    } else {
      const indexes = await unlessRefused(() => db.collection(name).indexes({ session }));
      if (indexes) table.indexes = indexes.map((index) => indexOf(name, index));
      else table.hidden = `may not list the indexes of "${name}"`;
    }
    tables.push(table);
  }
  const blindSpots = all
    ? []
    : [{ schema, what: 'tables' as const, grant: `the role "read" on "${schema}"` }];
  return {
    engine: 'mongodb',
    lexis,
    home: schema,
    schemas: [schema],
    tables,
    routines: [],
    blindSpots,
    onlyIndexes: true,
  };
}

export function structureOf(link: Link): Structure {
  return { ddl, read: () => readInventory(link) };
}
