/** What the contract suite needs of a database besides its connector. Its tables are written once, in SQL. */
import { parseUrl } from '@/lib/connectors/url';
import { withSession } from '@/lib/engine/databases';
import { createCollections } from '../support/collections';
import { createDatabase } from '../support/databases';

const describeIn = async (session, name) => session.describeTable(await session.findTable(name));

async function tables(engine, statements) {
  const database = await createDatabase(engine, statements);
  return {
    ...database,
    describe: describeIn,
    /** Rows as text, in the order of `id`. */
    stored: (name) => database.rows(`SELECT * FROM ${name} ORDER BY id`),
    condition: (sql, _filter) => sql,
    verbOf: (statement) => statement.slice(0, 6),
  };
}

/** Each table is made in SQLite and copied to a collection, which is then described as it is against that twin. */
async function collections(statements) {
  const [twin, database] = await Promise.all([createDatabase('sqlite'), createCollections()]);
  const shapeOf = (name) => withSession(parseUrl(twin.url), 'Twin', (session) => describeIn(session, name));
  const copied = new Set();

  async function copy(name) {
    const { columns, primaryKey, isView } = await shapeOf(name);
    const fields = columns.map((column) => (column.name === 'id' ? '_id' : column.name));
    const documents = (await twin.rows(`SELECT * FROM "${name.replaceAll('"', '""')}"`)).map(
      (row) =>
        new Map(
          row.map((cell, at) => [
            fields[at],
            cell && columns[at].type.kind === 'integer' ? Number(cell) : cell,
          ]),
        ),
    );
    if (isView) {
      await database.add(`${name}_rows`, documents);
      return database.add(name, [], { viewOn: `${name}_rows`, pipeline: [] });
    }
    // A default collation is the harder case: its order is not Rowproof's, and neither is that of its indexes.
    const indexes = primaryKey.includes('id')
      ? []
      : [[primaryKey.map((part) => [part, 1]), { unique: true }]];
    return database.add(name, documents, { indexes, collation: { locale: 'en' } });
  }

  const subject = {
    ...database,
    async run(...sqls) {
      await twin.run(...sqls);
      for (const [name] of await twin.rows(
        "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')",
      )) {
        if (!copied.has(name)) await copy(name);
        copied.add(name);
      }
    },
    async describe(session, name) {
      const other = await shapeOf(name);
      const table = await session.adopt(
        await session.documents.survey(await describeIn(session, name)),
        other,
        new Map(),
        'target',
      );
      const columns = table.columns.slice(0, other.columns.length);
      const primaryKey = other.primaryKey.map(
        (part) => columns[other.columns.findIndex(({ name }) => name === part)].name,
      );
      return { ...table, columns, primaryKey };
    },
    stored: async (name) =>
      (await database.db.collection(name).find().sort({ _id: 1 }).toArray()).map((document) =>
        Object.values(document).map((value) => (value === null ? null : String(value))),
      ),
    condition: (_sql, filter) => JSON.stringify(filter),
    verbOf: (statement) => /\.(\w+)One\(/.exec(statement)[1].toUpperCase(),
  };
  await subject.run(...statements);
  return subject;
}

export function createSubject(engine, statements) {
  return engine === 'mongodb' ? collections(statements) : tables(engine, statements);
}
