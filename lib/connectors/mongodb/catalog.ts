import {
  type CollectionInfo,
  type Document,
  type IndexDescriptionInfo,
  MongoServerError,
  ObjectId,
} from 'mongodb';
import type { Index, TableEntry, TableIdentity, TableShape } from '../../core/table';
import { blankCensus, type Census, complete, sample } from './census';
import type { Link } from './link';
import { ID } from './paths';

/** What is known of a collection besides its shape. */
export interface Collection {
  census: Census;
  /** Whether the census has seen every document. */
  counted: boolean;
  /** The fields that an index or the validator names, with the types that the validator allows. */
  declared: Map<string, string[]>;
  /** Fields in which a unique index lets many documents have nothing, but only one have null. */
  sparse: Set<string>;
  /** The indexes that do not order text by its bytes. */
  collated: Set<string>;
  /** Whether every read of it compares text in a collation. */
  collatesReads: boolean;
}

export async function infosOf({ db, session }: Link, filter?: Document): Promise<CollectionInfo[]> {
  const list = (nameOnly: boolean): Promise<CollectionInfo[]> =>
    db
      .listCollections<CollectionInfo>(filter ?? {}, { session, nameOnly, authorizedCollections: true })
      .toArray();
  // An account that may read only some collections is told only their names.
  return filter === undefined ? list(true) : list(false).catch(() => list(true));
}

export async function listCollections(link: Link): Promise<TableEntry[]> {
  return (await link.run(() => infosOf(link)))
    .filter(({ name }) => !name.startsWith('system.'))
    .map(({ name, type }) => ({
      schema: link.db.databaseName,
      name,
      label: name,
      isView: type !== 'collection',
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export async function identifyCollection(link: Link, { name }: TableEntry): Promise<TableIdentity> {
  const uuid = (await link.run(() => infosOf(link, { name })))[0]?.info?.uuid;
  return { marks: uuid ? [uuid.toString('hex')] : [], origin: 'uuid' };
}

/** A replica or a restored copy has the collection's UUID too, but another process. Routers share their collections. */
export async function homeOf(link: Link, table: TableEntry): Promise<string> {
  const { db } = link;
  const [info] = table.isView ? await link.run(() => infosOf(link, { name: table.name })) : [];
  const { viewOn, pipeline } = (info?.options ?? {}) as { viewOn?: string; pipeline?: Document[] };
  if (viewOn && pipeline?.length === 0) return homeOf(link, { ...table, name: viewOn });
  const hello = await link.run(() => db.command({ hello: 1 }, { readPreference: db.readPreference }));
  const [uuid] = hello.msg === 'isdbgrid' ? (await identifyCollection(link, table)).marks : [];
  // A server that names no process is taken for one of its own.
  const process = (hello.topologyVersion as { processId: ObjectId } | undefined)?.processId ?? new ObjectId();
  return JSON.stringify([uuid ?? process.toHexString(), table.schema, table.name]);
}

export async function whyUnwritable(link: Link, { name }: TableEntry): Promise<string | undefined> {
  const [info] = await link.run(() => infosOf(link, { name }));
  if (info?.type !== 'collection') return `it is a ${info?.type === 'timeseries' ? 'time series' : 'view'}`;
  return info.options?.capped ? 'it is capped, so an insert could drop other documents' : undefined;
}

/** For what only speeds a run up, and what an account may not be allowed to ask. */
function ifAllowed<T>(link: Link, ask: () => Promise<T[]>): Promise<T[]> {
  return link.run(() =>
    ask().catch((error: Error) => (error instanceof MongoServerError ? [] : Promise.reject(error))),
  );
}

function declaredIn(schema: Document | undefined, prefix = ''): [string, string[]][] {
  return Object.entries((schema?.properties ?? {}) as Record<string, Document>).flatMap(
    ([name, property]) => [
      [prefix + name, [property.bsonType ?? []].flat() as string[]],
      ...declaredIn(property, `${prefix}${name}.`),
    ],
  );
}

function indexOf(index: IndexDescriptionInfo): Index {
  const { name = '', key, unique, sparse, hidden, partialFilterExpression } = index;
  const directions = Object.values(key);
  const turn = directions.findIndex(
    (direction) => typeof direction !== 'number' || direction !== directions[0],
  );
  return {
    name,
    columns: Object.keys(key),
    unique: unique === true || name === '_id_',
    partial: sparse === true || partialFilterExpression !== undefined,
    countsNull: true,
    orderedColumns: sparse || hidden || partialFilterExpression ? 0 : turn < 0 ? directions.length : turn,
  };
}

const SIZES = [
  { $collStats: { storageStats: {} } },
  { $group: { _id: null, count: { $sum: '$storageStats.count' }, size: { $sum: '$storageStats.size' } } },
];

/** Everything but the columns, which are drawn from the census. */
export async function describeCollection(
  link: Link,
  entry: TableEntry,
): Promise<{ shape: TableShape; collection: Collection }> {
  const { db, session } = link;
  const [info] = await link.run(() => infosOf(link, { name: entry.name }));
  const stored = db.collection(entry.name);
  const indexes = entry.isView ? [] : await ifAllowed(link, () => stored.indexes({ session }));
  const readSizes = (): Promise<{ count: number; size: number }[]> =>
    stored.aggregate<{ count: number; size: number }>(SIZES, { session }).toArray();
  const sizes = entry.isView ? [] : await ifAllowed(link, readSizes);
  const rows = sizes[0]?.count;
  const census = blankCensus();
  const isCollated = (collation?: Document): boolean => (collation?.locale ?? 'simple') !== 'simple';
  const fieldsOf = (some: IndexDescriptionInfo[]): string[] => some.flatMap(({ key }) => Object.keys(key));
  return {
    shape: {
      ...entry,
      columns: [],
      primaryKey: [],
      indexes: indexes.map(indexOf),
      estimatedRows: rows ?? null,
      estimatedRowBytes: rows ? Math.round((sizes[0]?.size ?? 0) / rows) : null,
    },
    collection: {
      census,
      counted: await sample(link, entry, census),
      declared: new Map([
        ...[ID, ...fieldsOf(indexes)].map((name): [string, string[]] => [name, []]),
        ...declaredIn(
          (info?.options?.validator as Document | undefined)?.$jsonSchema as Document | undefined,
        ),
      ]),
      sparse: new Set(
        fieldsOf(
          indexes.filter(
            ({ unique, sparse, partialFilterExpression }) => unique && (sparse || partialFilterExpression),
          ),
        ),
      ),
      collated: new Set(
        indexes.filter(({ collation }) => isCollated(collation)).map(({ name = '' }) => name),
      ),
      collatesReads:
        entry.isView && (!info?.options || isCollated(info.options.collation as Document | undefined)),
    },
  };
}

export async function surveyCollection(link: Link, entry: TableEntry, collection: Collection): Promise<void> {
  if (!collection.counted) await complete(link, entry, collection.census);
  collection.counted = true;
}
