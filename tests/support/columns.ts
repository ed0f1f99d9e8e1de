import { createDatabase, type Engine, isKept, type TestDatabase } from './databases';
import { Pair } from './engine';

/** An engine, the type of the column `v`, and its values as SQL, by `id` from 1. A gap leaves that row out. */
export type ColumnSide = [engine: Engine, type: string, values: (string | number | undefined)[]];

const databases = new Map<string, TestDatabase>();
let tables = 0;

/** A table of its own on each side, in databases that a file's tests share. */
export async function columnPair(source: ColumnSide, target: ColumnSide, defaults = {}) {
  const table = `t${++tables}`;
  const ends = await Promise.all(
    [source, target].map(async ([engine, type, values], side) => {
      const name = `${engine} ${side}`;
      if (!isKept(databases.get(name))) databases.set(name, await createDatabase(engine));
      const database = databases.get(name);
      const rows = values.flatMap((value, row) => (value === undefined ? [] : [`(${row + 1}, ${value})`]));
      await database.run(`CREATE TABLE ${table} (id INT PRIMARY KEY, v ${type})`);
      if (rows.length > 0) await database.run(`INSERT INTO ${table} VALUES ${rows.join()}`);
      return database;
    }),
  );
  return Object.assign(new Pair(ends[0], ends[1], { table, ...defaults }), {
    table,
    /** What the target holds, by `id`. */
    held: async (sql = 'v') => (await ends[1].rows(`SELECT ${sql} FROM ${table} ORDER BY id`)).flat(),
  });
}

export function quoted(...values: (string | undefined)[]) {
  return values.map((value) => value && `'${value}'`);
}
