import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { dropDatabases, series } from '../support/databases';
import { pairOf } from '../support/engine';

const where = (whereConditionSource, whereConditionTarget = whereConditionSource) => ({
  queryOptions: { whereConditionSource, whereConditionTarget },
});
const ALL = [
  'MISSING_IN_TARGET 10',
  'ROW_MISMATCH 150 state',
  'MISSING_IN_TARGET 210',
  'ROW_MISMATCH 220 qty',
];

let pair;
beforeAll(async () => {
  const fill = (engine) => [
    'CREATE TABLE items (id INT PRIMARY KEY, state VARCHAR(20), qty INT, day DATE)',
    `INSERT INTO items ${series(engine, 400, "n, 'OPEN', n, CASE WHEN n > 300 THEN DATE '2025-02-02' ELSE DATE '2025-02-01' END")}`,
    'CREATE TABLE wanted (id INT)',
    'INSERT INTO wanted VALUES (10), (11)',
  ];
  pair = await pairOf(
    [
      ...fill('mysql'),
      'CREATE FUNCTION wipe() RETURNS INT DETERMINISTIC BEGIN DELETE FROM wanted; RETURN 1; END',
    ],
    [
      ...fill('postgresql'),
      'DELETE FROM items WHERE id IN (10, 210)',
      "UPDATE items SET state = 'SHUT' WHERE id = 150",
      'UPDATE items SET qty = 0 WHERE id = 220',
      "CREATE FUNCTION wipe() RETURNS INT LANGUAGE sql AS 'DELETE FROM wanted; SELECT 1'",
    ],
  );
});
afterAll(dropDatabases);

test('a full run lists every difference with its counters', async () => {
  expect(await pair.compare()).toMatchObject({
    status: 'COMPLETED_WITH_WARNINGS',
    errorCode: null,
    brief: ALL,
    sourceRowsScanned: 400,
    targetRowsScanned: 398,
    missingInTargetCount: 2,
    rowMismatchesCount: 2,
    scope: { countOnly: false, filtered: false, uncomparedColumns: [] },
  });
});

describe('count only', () => {
  const options = { countOnly: true };

  test('names both counts and reads no row', async () => {
    expect(await pair.compare({ options })).toMatchObject({
      status: 'COMPLETED_WITH_WARNINGS',
      errorMessage: expect.stringMatching(/400 rows and target 398 \(difference 2\)/),
      sourceRowsScanned: 0,
      brief: [],
    });
  });

  test('passes equal counts within the conditions, and says that it only counted', async () => {
    expect(await pair.compare({ options, ...where('id > 210') })).toMatchObject({
      status: 'COMPLETED',
      targetRowsCount: 190,
      scope: { countOnly: true, filtered: true },
    });
  });

  test('calls the count not predictable under an entity filter', async () => {
    const filter = { clauses: [{ column: 'qty', operation: 'NotEqual', value: 10 }] };
    expect((await pair.compare({ options, filter })).errorMessage).toContain('not predictable');
  });
});

describe('WHERE conditions', () => {
  test.each([
    ['id BETWEEN 1 AND 100', ALL.slice(0, 1)],
    ['where id BETWEEN 101 AND 200', ALL.slice(1, 2)],
    ['id BETWEEN 201 AND 300', ALL.slice(2)],
    ['id BETWEEN 301 AND 400', []],
    ['id < 50 OR id > 215', [ALL[0], ALL[3]]],
    ["day >= '2025-02-02' AND day < '2025-02-03'", []],
    ['id IN (SELECT id FROM wanted)', ALL.slice(0, 1)],
    ["state <> 'a;b -- /* # ) ? $1'", ALL],
  ])('%s lists only its own rows', async (condition, brief) => {
    for (const strategy of ['STREAM', 'DIGEST'])
      expect(await pair.compare({ ...where(condition), options: { strategy, fetchSize: 3 } })).toMatchObject({
        brief,
        transientDiscardedCount: 0,
      });
  });

  test('on a drifted column show the row as source only, each side quoting in its own way', async () => {
    expect((await pair.compare(where("`state` = 'OPEN'", `"state" = 'OPEN'`))).brief).toContain(
      'MISSING_IN_TARGET 150',
    );
  });

  test('are not copied to the other side', async () => {
    expect((await pair.compare(where('id <= 300', ''))).missingInSourceCount).toBe(100);
  });

  test.each([
    'id = 1; SELECT 1',
    'id = 1 -- x',
    'id = 1 /* x */',
    'id = 1 # x',
    'id = 1) OR (1 = 1',
    '(id = 1',
  ])('%s is refused', async (condition) => {
    await expect(pair.compare(where(condition))).rejects.toMatchObject({ code: 'INVALID_SQL' });
  });

  test("fail in the database's words on an unknown column", async () => {
    await expect(pair.compare(where('absent = 1', ''))).rejects.toThrow(/Source.*Unknown column 'absent'/);
    await expect(pair.compare(where('', 'absent = 1'))).rejects.toThrow(/Target.*"absent" does not exist/);
  });

  test.each([
    ['source', where('wipe() = 1', '')],
    ['target', where('', 'wipe() = 1')],
    ['target', where('', "set_config('default_transaction_read_only', 'off', false) = 'off' AND wipe() = 1")],
    ['target', { queryOptions: { orderByTarget: 'id * wipe()' } }],
  ])('cannot write to the %s (%j)', async (side, request) => {
    for (const countOnly of request.queryOptions.orderByTarget ? [false] : [false, true])
      await expect(pair.compare({ ...request, options: { countOnly } })).rejects.toThrow(/read.only/i);
    expect(await pair[side].value('SELECT COUNT(*) FROM wanted')).toBe('2');
  });
});

describe.each(['STREAM', 'DIGEST'])('the difference limit (%s)', (strategy) => {
  const limited = (maxEmittedDifferences) =>
    pair.compare({ options: { maxEmittedDifferences, strategy, fetchSize: 3 } });

  test('does not cap a run that has exactly that many', async () => {
    expect(await limited(4)).toMatchObject({ errorCode: null, brief: ALL, sourceRowsScanned: 400 });
  });

  test('stops a run that has more, and what it kept can be reconciled', async () => {
    const run = await limited(3);
    expect(run).toMatchObject({
      status: 'COMPLETED_WITH_WARNINGS',
      errorCode: 'DIFFERENCE_LIMIT_REACHED',
      totalDifferences: 3,
      sourceRowsCount: 400,
    });
    const { inserted, updated } = await pair.reconcile(run, { dryRun: true });
    expect(inserted + updated).toBe(3);
  });
});

describe('a run that is stopped', () => {
  const slow = where('SLEEP(60) = 0', 'pg_sleep(60) IS NOT NULL');
  const sleepers = () =>
    Promise.all([
      pair.source.value(
        "SELECT COUNT(*) > 0 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND INFO LIKE '%SLEEP(60)%' AND ID <> CONNECTION_ID()",
      ),
      pair.target.value(
        "SELECT (COUNT(*) > 0)::int FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'",
      ),
    ]);
  const until = (check) => vi.waitFor(async () => check(await sleepers()), { timeout: 20_000 });

  test.each([false, true])(
    'by its time limit leaves no query on the servers (countOnly %s)',
    async (countOnly) => {
      await expect(
        pair.compare({ ...slow, options: { maxRuntimeSeconds: 1, countOnly } }),
      ).rejects.toMatchObject({
        code: 'QUERY_TIMEOUT',
        message: expect.stringContaining('timed out after 1s'),
      });
      await until((found) => expect(found).toEqual(['0', '0']));
    },
  );

  test.each([slow, where('', slow.queryOptions.whereConditionTarget)])(
    'by a cancel leaves no query on the servers (%j)',
    async (request) => {
      const cancel = new AbortController();
      const ended = pair.compare(request, { signal: cancel.signal }).catch((error) => error);
      await until((found) => expect(found).toContain('1'));
      cancel.abort(new Error('cancelled'));
      expect(await ended).toBe(cancel.signal.reason);
      await until((found) => expect(found).toEqual(['0', '0']));
    },
  );
});
