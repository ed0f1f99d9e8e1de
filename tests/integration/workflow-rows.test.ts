import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadWorkflow } from '@/lib/core/workflow/language/load';
import { SessionPool } from '@/lib/engine/session-pool';
import { readEntrySpecs, withEntry } from '@/lib/engine/workflow/entry-specs';
import { createDatabase, dropDatabases, series } from '../support/databases';
import { Pair } from '../support/engine';
import { validateEntry } from '../support/workflow-levels';

let pair;
const things = (entry: object, root: object = {}) =>
  validateEntry(pair, { fullyQualifiedName: 'things', ...entry }, root);

beforeAll(async () => {
  const many = (engine) => [
    'CREATE TABLE many (id int PRIMARY KEY, label varchar(20))',
    `INSERT INTO many ${series(engine, 300, "n, CONCAT('row ', n)")}`,
  ];
  pair = {
    source: await createDatabase('mysql', [
      'CREATE TABLE results (id int, label varchar(10), bytes blob)',
      `INSERT INTO results VALUES (1, 'a', 'x'), (2, 'b ', 'x'), (3, 'c', 'x'), (5, 'e', 'x'), (5, 'e', 'x'), (6, 'f', 'x'),
         (7, 'g', 'x'), (7, 'g', 'x'), (7, 'g', 'x'), (8, 'h', 'x'), (NULL, 'i', 'x')`,
      'CREATE TABLE things (id int PRIMARY KEY, status varchar(10), flag_a varchar(5), code varchar(5))',
      "INSERT INTO things VALUES (1, 'ACTIVE', NULL, 'Y'), (2, 'ACTIVE', 'true', 'N'), (3, 'active', 'true', 'N')",
      'CREATE TABLE words (id varchar(5) PRIMARY KEY, a varchar(10), b varchar(10), c varchar(10))',
      "INSERT INTO words VALUES ('k', ' ab', ' ab', ' ab')",
      'CREATE TABLE spans (id int PRIMARY KEY, span varchar(30))',
      "INSERT INTO spans VALUES (1, '1 day'), (2, '1 year 14 mons')",
      ...many('mysql'),
    ]),
    target: await createDatabase('postgresql', [
      'CREATE TABLE results (id int, label varchar(10), bytes bytea)',
      `INSERT INTO results VALUES (1, 'a', 'x'), (2, 'b', 'x'), (4, 'd', 'x'), (5, 'e', 'x'), (6, 'f', 'x'), (6, 'f', 'x'),
         (7, 'g', 'x'), (7, 'g', 'x'), (8, 'h', 'y')`,
      'CREATE TABLE things (id int PRIMARY KEY, status int, flag_a boolean, code varchar(5))',
      "INSERT INTO things VALUES (1, 1, false, 'YES'), (2, 2, true, 'N'), (3, 1, true, 'N')",
      'CREATE TABLE words (id varchar(5) PRIMARY KEY, a varchar(10), b varchar(10), c varchar(10))',
      "INSERT INTO words VALUES ('K', 'ab', ' AB', 'ba ')",
      'CREATE TABLE spans (id int PRIMARY KEY, span interval)',
      "INSERT INTO spans VALUES (1, '1 day'), (2, '26 months')",
      ...many('postgresql'),
      "UPDATE many SET label = 'edited' WHERE id = 150",
      "INSERT INTO many VALUES (-1, 'before'), (999, 'after')",
    ]),
  };
});
afterAll(dropDatabases);

test('every row result, by the strict profile', async () => {
  const { failed } = await validateEntry(pair, {
    fullyQualifiedName: 'results',
    indexColumnList: ['id'],
    targetPartitionSizeRows: 4,
  });
  expect(failed.sort()).toEqual([
    'DUPLICATE_BOTH_SIDES 7',
    'DUPLICATE_SOURCE 5',
    'DUPLICATE_TARGET 6',
    'MISMATCH 2 label',
    'MISMATCH 8 bytes',
    'NOT_FOUND_SOURCE 4',
    'NOT_FOUND_TARGET ',
    'NOT_FOUND_TARGET 3',
  ]);
});

test.each(['STREAM', 'DIGEST'])(
  '%s finds the same rows, also beyond the range of the source',
  async (strategy) => {
    const found = await validateEntry(
      pair,
      { fullyQualifiedName: 'many', targetPartitionSizeRows: 60 },
      {},
      { strategy },
    );
    expect(found.failed).toEqual(['NOT_FOUND_SOURCE -1', 'MISMATCH 150 label', 'NOT_FOUND_SOURCE 999']);
    expect(found.partitions.map(({ rowsResult }) => rowsResult)).toEqual([
      'FAILURE',
      'SUCCESS',
      'FAILURE',
      'SUCCESS',
      'FAILURE',
    ]);
    expect(found.partitions.map(({ counts }) => counts.source)).toEqual([60, 60, 60, 60, 60]);
  },
);

test('accepted transformations of all three levels forgive their own pairs and no other', async () => {
  const found = await things(
    { acceptedTransformations: [{ column: 'code', sourceValue: 'Y', targetValue: 'YES' }] },
    {
      acceptedTransformations: [{ column: 'STATUS', sourceValue: 'ACTIVE', targetValue: '1' }],
      validationConfiguration: {
        rowValidation: true,
        acceptedTransformations: [{ columnPattern: '^flag_', sourceValue: null, targetValue: 'false' }],
      },
    },
  );
  expect(found.failed).toEqual(['MISMATCH 2 status', 'MISMATCH 3 status']);
  expect(found.metrics).toEqual(['flag_a count WARNING', 'flag_a null_count WARNING', 'code max WARNING']);
  expect((await things({})).failed[0]).toBe('MISMATCH 1 status flag_a code');
});

test('a key is matched exactly whatever is accepted, and its target rows may not be deleted', async () => {
  const acceptedTransformations = [{ column: 'code', sourceValue: 'Y', targetValue: 'YES' }];
  const found = await things({ indexColumnList: ['id', 'code'], acceptedTransformations });
  expect(found.failed).toContain('NOT_FOUND_SOURCE 1 YES');
  expect(found.notes.join()).toContain('Keys match exactly');
  expect(found.plan.spec.options.reconcileDeletes).toBe(false);

  await pair.source.run('CREATE TABLE codes AS SELECT DISTINCT code FROM things');
  await pair.target.run(
    'CREATE TABLE codes (code varchar(5) PRIMARY KEY)',
    "INSERT INTO codes VALUES ('YES')",
  );
  const { plan } = await validateEntry(pair, 'codes', { acceptedTransformations });
  expect(plan.spec).toMatchObject({ key: ['code'], options: { reconcileDeletes: false } });
});

test('a mismatch that cannot be read a second time stays a POSSIBLE_MISMATCH, and fails', async () => {
  await pair.target.run(
    `CREATE FUNCTION only_scanned() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
       IF current_query() ~ '"id" (=|IN) ' THEN RAISE 'no reading by key'; END IF;
       RETURN true;
     END $$`,
  );
  const found = await things({ columnSelectionList: ['code'], targetWhereClause: 'only_scanned()' });
  expect(found).toMatchObject({ rows: 'FAILURE', failed: ['POSSIBLE_MISMATCH 1 code'] });
});

test('the most specific normalization applies, at both levels', async () => {
  const rule = (match: object, name: string) => ({ ...match, sourceExpression: `${name}("{{ col_name }}")` });
  const words = (own: object[], rules: object[], more = {}) =>
    validateEntry(
      pair,
      {
        fullyQualifiedName: 'words',
        validationCustomNormalizationRules: [rule({ column: 'id' }, 'UPPER'), ...own],
      },
      { validationCustomNormalizationRules: rules, ...more },
    );
  const ladder = [
    rule({ dataType: 'VARCHAR' }, 'REVERSE'),
    rule({ columnPattern: '^[ab]$' }, 'UPPER'),
    rule({ column: 'a' }, 'TRIM'),
  ];
  expect(await words([], ladder)).toMatchObject({ metrics: [], rows: 'SUCCESS' });
  expect(await words(ladder, [rule({ column: 'c' }, 'TRIM')])).toMatchObject({
    metrics: [],
    rows: 'SUCCESS',
  });
  expect((await words([rule({ dataType: 'VARCHAR' }, 'UPPER')], ladder)).failed).toEqual(['MISMATCH k a c']);

  const legacy = {
    validationCustomNormalizations: {
      source: [{ VARCHAR: 'TRIM("{{ col_name }}")' }],
      target: [{ VARCHAR: 'LOWER(TRIM("{{ col_name }}"))' }],
    },
  };
  expect((await words([], [], legacy)).failed).toEqual(['MISMATCH k c']);
  expect((await words([], [rule({ column: 'c' }, 'REVERSE')], legacy)).failed).toEqual([]);
});

test('a normalization that would fold the rows into one is refused', async () => {
  const validationCustomNormalizationRules = [{ column: 'code', sourceExpression: 'MAX({{ col_name }})' }];
  await expect(things({ validationCustomNormalizationRules })).rejects.toThrow(
    /normalization of "code" cannot be used/,
  );
});

test('intervalHandling compares intervals by value or as text', async () => {
  expect(await validateEntry(pair, 'spans')).toMatchObject({
    schema: ['span DATA_TYPE FAILURE'],
    rows: 'SUCCESS',
  });
  expect(await validateEntry(pair, 'spans', { intervalHandling: 'varchar' })).toMatchObject({
    schema: [],
    failed: ['MISMATCH 2 span'],
  });
});

test('a sign-off takes from an entry what bears on rows, and keeps its own profile', async () => {
  const both = new Pair(pair.source, pair.target, { options: { comparisonProfile: 'LOSSLESS' } });
  const pool = new SessionPool(both.job());
  const read = (...tables: object[]) =>
    pool.use(new AbortController().signal, (access) =>
      readEntrySpecs(access, loadWorkflow(JSON.stringify({ tables })).workflow),
    );
  const entries = await read(
    {
      fullyQualifiedName: 'THINGS',
      columnSelectionList: ['status'],
      sourceWhereClause: 'id <> 2',
      targetWhereClause: 'ID <> 2',
      acceptedTransformations: [{ column: 'status', sourceValue: 'ACTIVE', targetValue: '1' }],
    },
    {
      fullyQualifiedName: 'results',
      targetName: 'many',
      columnSelectionList: ['label'],
      indexColumnList: ['id'],
    },
    { fullyQualifiedName: 'words', targetName: 'gone' },
  );
  const specOf = (table: string) => withEntry(both.job({ table }).spec, entries);
  expect((await both.compare(specOf('things'))).brief).toEqual(['ROW_MISMATCH 3 status']);
  expect(specOf('things').options).toEqual(both.job().spec.options);
  expect(specOf('spans')).toEqual(both.job({ table: 'spans' }).spec);
  expect(entries[1]).toMatchObject({ targetTable: 'many', key: ['id'], columnMapping: { bytes: null } });
  expect(() => specOf('words')).toThrow('pairs "words" with "gone"');
  await expect(read({ fullyQualifiedName: 'many', indexColumnList: ['nr'] })).rejects.toThrow(
    /"many": .*"nr"/,
  );
  await expect(
    read({ fullyQualifiedName: 'many' }, { fullyQualifiedName: 'many', indexColumnList: ['label'] }),
  ).rejects.toThrow('two entries for "many"');
  await pool.close();
});
