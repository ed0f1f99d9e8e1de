import { createDatabase, type Engine } from '../../support/databases';
import { Pair } from '../../support/engine';

/** One value as SQL: the same on both sides, or `[left, right]`. */
export type Literal = string | [string, string];

/** Two column types, and values that all differ. The values most easily confused are neighbours. */
export type TypeCase = [left: string, right: string, values: Literal[]];

export interface DirectedCase {
  name: string;
  table: string;
  from: Engine;
  to: Engine;
  types: [string, string];
  values: [string, string][];
}

export const same = (type: string, values: Literal[]): TypeCase => [type, type, values];
export const quoted = (...texts: string[]) => texts.map((text) => `'${text.replaceAll("'", "''")}'`);

let tables = 0;

export function oneWay(from: Engine, to: Engine, cases: TypeCase[]): DirectedCase[] {
  return cases.map(([left, right, values]) => ({
    name: `${from} ${left} to ${to} ${right}`,
    table: `t${++tables}`,
    from,
    to,
    types: [left, right],
    values: values.map((value) => (typeof value === 'string' ? [value, value] : value)),
  }));
}

export function bothWays(left: Engine, right: Engine, cases: TypeCase[]) {
  const flip = (value: Literal): Literal => (typeof value === 'string' ? value : [value[1], value[0]]);
  const flipped = cases.map(([a, b, values]): TypeCase => [b, a, values.map(flip)]);
  return [...oneWay(left, right, cases), ...oneWay(right, left, flipped)];
}

const LENIENT_DATES = "SET sql_mode = 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES,ALLOW_INVALID_DATES'";

const PREPARATIONS = {
  mysql: [LENIENT_DATES],
  mariadb: [LENIENT_DATES],
  postgresql: [
    "CREATE TYPE size AS ENUM ('small', 'medium', 'large', 'Huge')",
    'CREATE TYPE couple AS (a int, b text)',
    'CREATE DOMAIN price AS numeric(10,2)',
    'CREATE DOMAIN positive_price AS price CHECK (VALUE > 0)',
    'CREATE DOMAIN tags AS text[]',
    'CREATE DOMAIN code AS varchar(10)',
  ],
  sqlite: [],
};

/** A source and a target of each engine, which the cases share. */
export async function createPairs() {
  const ends = {};
  for (const [engine, statements] of Object.entries(PREPARATIONS))
    ends[engine] = [await createDatabase(engine, statements), await createDatabase(engine, statements)];
  const options = {
    comparisonProfile: 'STRICT',
    skipLobColumns: false,
    skipByteArrayColumns: false,
    parallelism: 1,
  };
  return (from: Engine, to: Engine, table: string) =>
    new Pair(ends[from][0], ends[to][1], { table, options });
}

/** Creates the pair's table on both sides. `rows` holds each side's rows as SQL. */
export async function fill(pair: Pair, columns: (side: number) => string, rows: string[][]) {
  const { table } = pair.defaults;
  await Promise.all(
    [pair.source, pair.target].map((database, side) =>
      database.run(
        `CREATE TABLE ${table} (${columns(side)})`,
        `INSERT INTO ${table} VALUES ${rows[side].map((row) => `(${row})`).join()}`,
      ),
    ),
  );
}
