import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase, dropDatabases } from '../support/databases';
import { validateEntry } from '../support/workflow-levels';

/** A MySQL type, a PostgreSQL type, and what is not a success when the first is the source. */
const TYPES: [string, string, ...string[]][] = [
  ['int', 'integer'],
  ['bigint unsigned', 'numeric(20)'],
  ['tinyint(1)', 'boolean'],
  ['bit(1)', 'boolean'],
  ['decimal(10,2)', 'numeric(10,2)'],
  ['double', 'double precision'],
  ['float', 'real'],
  ['varchar(20)', 'varchar(20)'],
  ['longtext', 'text'],
  ['blob', 'bytea'],
  ['datetime', 'timestamp'],
  ['timestamp(3) NULL', 'timestamptz(3)'],
  ['json', 'jsonb'],
  ['char(36)', 'uuid'],
  ["set('a')", 'text[]'],
  ["enum('a', 'b')", 'letter'],
  ['decimal(19,2)', 'money'],
  ['int', 'tally'],
  ['bigint', 'tally', 'NUMERIC_PRECISION FAILURE'],
  ['varchar(20)', 'short_code', 'CHARACTER_MAXIMUM_LENGTH FAILURE'],
  ['int', 'bigint'],
  ['tinyint unsigned', 'smallint'],
  ['bigint unsigned', 'numeric'],
  ['bigint unsigned AUTO_INCREMENT PRIMARY KEY', 'bigserial PRIMARY KEY'],
  ['bigint unsigned', 'bigint', 'NUMERIC_PRECISION FAILURE'],
  ['json', 'text'],
  ['year', 'integer'],
  ['float', 'double precision'],
  ['varchar(20)', 'text'],
  ['varbinary(20)', 'bytea'],
  ["enum('a', 'b')", 'varchar(20)'],
  ["set('a', 'b')", 'letter[]'],
  ['datetime', 'timestamptz'],
  ['bigint', 'integer', 'NUMERIC_PRECISION FAILURE'],
  ['int unsigned', 'integer', 'NUMERIC_PRECISION FAILURE'],
  ['double', 'real', 'NUMERIC_PRECISION FAILURE'],
  ['decimal(10,2)', 'numeric(12,4)', 'NUMERIC_PRECISION WARNING', 'NUMERIC_SCALE WARNING'],
  ['decimal(10,2)', 'numeric(10,4)', 'NUMERIC_PRECISION FAILURE', 'NUMERIC_SCALE WARNING'],
  ['decimal(10,2)', 'numeric(10,1)', 'NUMERIC_SCALE FAILURE'],
  ['varchar(20)', 'varchar(21)', 'CHARACTER_MAXIMUM_LENGTH WARNING'],
  ['varchar(20)', 'varchar(19)', 'CHARACTER_MAXIMUM_LENGTH FAILURE'],
  ['text', 'varchar(100)', 'CHARACTER_MAXIMUM_LENGTH FAILURE'],
  ['datetime(6)', 'timestamp(3)', 'DATETIME_PRECISION FAILURE'],
  ['date', 'timestamp', 'DATA_TYPE WARNING'],
  ['datetime', 'date', 'DATA_TYPE FAILURE'],
  ['int', 'varchar(20)', 'DATA_TYPE FAILURE'],
  ['decimal(10,2)', 'double precision', 'DATA_TYPE FAILURE', 'NUMERIC_PRECISION WARNING'],
  ['int NOT NULL', 'integer', 'IS_NULLABLE WARNING'],
  ['int', 'integer NOT NULL', 'IS_NULLABLE FAILURE'],
];

let pair;
const only = { validationConfiguration: { metricsValidation: false, rowValidation: false } };
const schemaOf = async (entry, root = {}, databases = pair) =>
  (await validateEntry(databases, entry, { ...only, ...root })).schema;

beforeAll(async () => {
  const columns = (side: number) => TYPES.map((types, index) => `c${index} ${types[side]}`).join(', ');
  pair = {
    source: await createDatabase('mysql', [
      `CREATE TABLE types (${columns(0)})`,
      'CREATE TABLE shapes (id int, a int, b int, lost int)',
      'INSERT INTO shapes (id) VALUES (1)',
      'CREATE TABLE recast (a int, b int, c varchar(30), d decimal(8,2), e datetime)',
    ]),
    target: await createDatabase('postgresql', [
      "CREATE TYPE letter AS ENUM ('a', 'b')",
      'CREATE DOMAIN tally AS integer; CREATE DOMAIN code AS varchar(5); CREATE DOMAIN short_code AS code',
      `CREATE TABLE types (${columns(1)})`,
      'CREATE TABLE shapes (added int, id int, b int, a int)',
      'CREATE TABLE recast (a varchar(20), b varchar(20), c varchar(10), d numeric(8,2), e timestamp)',
    ]),
  };
});
afterAll(dropDatabases);

test('types map across databases; a wider target warns and a narrower one fails', async () => {
  const expected = TYPES.flatMap(([, , ...results], index) => results.map((result) => `c${index} ${result}`));
  expect(await schemaOf('types')).toEqual(expected);
});

test('within one engine no type stands in for another', async () => {
  await pair.target.run(
    'CREATE TABLE narrow (a int, b varchar(9), c timestamp, d timestamp)',
    'CREATE TABLE wide (a bigint, b text, c timestamptz, d timestamp(3))',
  );
  const entry = { fullyQualifiedName: 'narrow', targetName: 'wide' };
  expect(await schemaOf(entry, {}, { source: pair.target, target: pair.target })).toEqual([
    'a NUMERIC_PRECISION WARNING',
    'b CHARACTER_MAXIMUM_LENGTH WARNING',
    'c DATA_TYPE WARNING',
    'd DATETIME_PRECISION WARNING',
  ]);
});

test('a lost key, index, constraint or default warns, and one under other names does not', async () => {
  const columns = 'id int NOT NULL, code varchar(9), owner int, qty int';
  await pair.source.run(
    'CREATE TABLE people (id int PRIMARY KEY)',
    `CREATE TABLE stock (${columns} DEFAULT 1, note varchar(9) DEFAULT 'x', PRIMARY KEY (id), UNIQUE (code),
       KEY by_qty (qty), KEY by_note (note), CHECK (qty > 0), FOREIGN KEY (owner) REFERENCES people (id))`,
  );
  await pair.target.run(
    'CREATE TABLE folk (nr bigint PRIMARY KEY)',
    `CREATE TABLE bare (${columns})`,
    `CREATE TABLE kept (${columns} DEFAULT 1 CHECK (qty > 0), PRIMARY KEY (id), FOREIGN KEY (owner) REFERENCES folk)`,
    'CREATE UNIQUE INDEX ON kept (code); CREATE INDEX ON kept (qty, id); CREATE INDEX ON kept (owner)',
  );
  const others = [{ fullyQualifiedName: 'people', targetName: 'folk', columnMappings: { id: 'nr' } }];
  const entry = {
    fullyQualifiedName: 'stock',
    columnSelectionList: ['note'],
    useColumnSelectionAsExcludeList: true,
  };
  const against = async (targetName: string) =>
    (await validateEntry(pair, { ...entry, targetName }, only, { others })).schema;
  expect(await against('kept')).toEqual([]);
  expect(await against('bare')).toEqual(
    [
      'table PRIMARY_KEY',
      'table UNIQUE',
      'qty DEFAULT',
      'table INDEX',
      'table FOREIGN_KEY',
      'table CHECK',
    ].map((lost) => `${lost} WARNING`),
  );
});

test('names, order and the row count are checked', async () => {
  expect(await schemaOf('shapes')).toEqual([
    'table ROW_COUNT FAILURE',
    'a ORDINAL_POSITION WARNING',
    'b ORDINAL_POSITION WARNING',
    'lost COLUMN_NAME FAILURE',
    'added COLUMN_NAME WARNING',
  ]);
});

test('validationCustomTypes remaps a type wherever it appears', async () => {
  const root = { validationCustomTypes: { source: [{ INT: 'VARCHAR(20)' }] } };
  expect(await schemaOf('recast', root)).toEqual(['c CHARACTER_MAXIMUM_LENGTH FAILURE']);
});

test("a type rule decides one column's DATA_TYPE and nothing else, and the table's wins", async () => {
  const rule = (column: string, targetType: string) => ({ column, targetType });
  const entry = {
    fullyQualifiedName: 'recast',
    validationCustomTypeRules: [{ ...rule('a', 'VARCHAR'), sourceType: 'INT' }],
  };
  const found = await schemaOf(entry, {
    validationCustomTypeRules: [rule('a', 'DATE'), rule('c', 'VARCHAR'), rule('d', 'BIGINT')],
  });
  expect(found.filter((check) => check.endsWith('FAILURE'))).toEqual([
    'b DATA_TYPE FAILURE',
    'c CHARACTER_MAXIMUM_LENGTH FAILURE',
    'd DATA_TYPE FAILURE',
  ]);
  expect(found).toContain('a NUMERIC_PRECISION WARNING');
});

test("SQLite's few types stand for the many", async () => {
  const target = await createDatabase('sqlite', [
    'CREATE TABLE recast (a INTEGER, b INT, c NVARCHAR(30), d REAL, e TEXT)',
  ]);
  expect(await schemaOf('recast', {}, { source: pair.source, target })).toEqual([
    'd DATA_TYPE WARNING',
    'd NUMERIC_PRECISION WARNING',
  ]);
});

test('without continueOnFailure, a failed schema ends the table', async () => {
  await pair.target.run('INSERT INTO shapes (id) VALUES (1)');
  const stopped = await validateEntry(pair, 'shapes', {
    validationConfiguration: { continueOnFailure: false },
  });
  expect(stopped.partitions).toEqual([]);
  expect(await validateEntry(pair, 'shapes')).toMatchObject({
    metrics: ['lost count FAILURE'],
    rows: 'FAILURE',
  });
});
