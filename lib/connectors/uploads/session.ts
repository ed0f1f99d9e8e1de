import { at } from '../../core/at';
import type { Endpoint } from '../../core/endpoint';
import { isRowproofError, RowproofError } from '../../core/errors';
import type { TableRead } from '../../core/plan/plan';
import type { TableShape } from '../../core/table';
import type { OpenOptions, Session } from '../connector';
import { refuseOrder } from '../files/rows';
import { sessionOn } from '../files/session';
import { fromSql } from '../shared/reads';
import { ROW_ID } from '../shared/rules/dataset-sql';
import { sqlCatalog, sqlSession } from '../shared/session';
import { dialect } from '../sqlite/dialect';
import { connect } from '../sqlite/link';
import { queryProcess } from '../sqlite/query-process';
import { shownUploads, uploadsCatalog } from './catalog';
import { rules } from './cells';
import { KeyIndex } from './key-index';
import { type Findings, type IdentifiedRow, replaced, WrittenRows } from './written-rows';

/** A run opens several sessions, and one survey of each edition serves them all. */
const SURVEYS_KEPT = 20;
const surveys = new Map<string, Findings>();

type Blocks = () => AsyncIterable<IdentifiedRow[]> | IdentifiedRow[][];

/** A question about the cells quotes one, so it gets the code whose messages a policy withholds. */
function rethrow(error: unknown): never {
  if (!isRowproofError(error) || error.code !== 'INVALID_INPUT') throw error;
  throw new RowproofError('QUERY_FAILED', `${error.message} The file must be imported again for that.`);
}

/** A policy, a WHERE condition and a dataset all know a column by its own name, so it keeps that. */
function withOwnNames(adopted: TableShape, own: TableShape): TableShape {
  const names = new Map(adopted.columns.map(({ name }, place) => [name, at(own.columns, place).name]));
  return {
    ...adopted,
    columns: adopted.columns.map((column, place) => {
      const { name } = at(own.columns, place);
      return name === column.name ? column : { ...column, name, pairsWith: column.name };
    }),
    primaryKey: adopted.primaryKey.map((name) => names.get(name) ?? name),
  };
}

export async function openSession(endpoint: Endpoint, { label }: OpenOptions): Promise<Session> {
  const link = await connect(endpoint, { label, access: 'read' });
  const queries = queryProcess(endpoint.database, label);
  const database = { link, catalog: uploadsCatalog(link, label), dialect, label };
  const scopes = new Map<string, Set<number>>();
  const indexes = new Map<string, Promise<KeyIndex> | undefined>();

  async function surveyOf({
    edition,
  }: TableShape): Promise<Findings & { blocks(): AsyncIterable<IdentifiedRow[]> }> {
    const upload = shownUploads(link).find(({ contentId }) => contentId === edition?.id);
    if (!upload || !edition) throw replaced();
    const rows = new WrittenRows(link, upload, edition.revision);
    const identity = JSON.stringify(edition);
    const findings = surveys.get(identity) ?? (await rows.survey());
    surveys.set(identity, findings);
    for (const old of [...surveys.keys()].slice(0, -SURVEYS_KEPT)) surveys.delete(old);
    return { ...findings, blocks: () => rows.blocks() };
  }

  /** Which rows meet a WHERE condition, as SQL sees them. */
  function scopeOf({ table, where }: TableRead): (row: IdentifiedRow) => boolean {
    if (!where) return () => true;
    const text = `SELECT ${ROW_ID} AS id ${fromSql(dialect, { table, fields: [], key: [], where }, {})}`;
    const ids = scopes.get(text) ?? new Set(link.query<{ id: number }>(text).map(({ id }) => id));
    scopes.set(text, ids);
    return ({ id }) => ids.has(id);
  }

  /** The session that a file would have, on those of the upload's rows that `takes` lets through. */
  async function asFile(
    table: TableShape,
    takes?: (row: IdentifiedRow) => boolean,
    found?: Blocks,
  ): Promise<Session> {
    const survey = await surveyOf(table);
    async function* blocks(): AsyncGenerator<IdentifiedRow[]> {
      for await (const block of found?.() ?? survey.blocks()) yield takes ? block.filter(takes) : block;
    }
    const { schema, name, label: shown } = table;
    const entry = { schema, name, label: shown, isView: false };
    return sessionOn(
      {
        name,
        entry,
        home: () => database.catalog.homeOf(table),
        surveyed: () => Promise.resolve({ ...survey, blocks }),
      },
      label,
    );
  }
  const whole = (read: TableRead): TableRead => ({ ...read, where: undefined });

  /** One search reads every row. From the second on, an index pays. */
  async function indexFor(read: TableRead): Promise<KeyIndex | undefined> {
    const name = JSON.stringify([read.table.edition, read.key.map((place) => read.fields[place])]);
    const build = async (): Promise<KeyIndex> => KeyIndex.build(await surveyOf(read.table), read);
    indexes.set(name, indexes.has(name) ? (indexes.get(name) ?? build()) : undefined);
    return indexes.get(name);
  }

  return {
    ...sqlCatalog(database),
    queries: { dialect: rules, run: queries.query },
    async adopt(table, other, mapping, side) {
      const file = await asFile(table);
      const own = { ...(await file.describeTable(table)), edition: table.edition };
      return withOwnNames((await file.adopt?.(own, other, mapping, side)) ?? own, own);
    },
    canBound: () => true,
    count: async (table, where) =>
      where ? sqlSession(database).count(table, where) : (await surveyOf(table)).rows,
    largest: async (table, column) => (await asFile(table)).largest(table, column).catch(rethrow),
    keyAt: refuseOrder,
    async *scan(read, selection, order) {
      try {
        yield* (await asFile(read.table, scopeOf(read))).scan(whole(read), selection, order);
      } catch (error) {
        rethrow(error);
      }
    },
    async *lookup(read, keys) {
      try {
        const [index, meets] = [await indexFor(read), scopeOf(read)];
        const found = index && ((): IdentifiedRow[][] => [index.find(keys)]);
        for (const inScope of read.where ? [true, false] : [true]) {
          const file = await asFile(read.table, (row) => meets(row) === inScope, found);
          for await (const some of file.lookup(whole(read), keys))
            yield some.map(({ row }) => ({ row, inScope }));
        }
      } catch (error) {
        rethrow(error);
      }
    },
    async close() {
      queries.end();
      await link.close();
      await Promise.allSettled([...indexes.values()].map(async (index) => (await index)?.close()));
    },
  };
}
