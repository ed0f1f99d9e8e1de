/** Rows that someone else has locked cost one wait in all, and stop no other row. */
import { afterAll, describe, expect, test } from 'vitest';
import { createCollections, dropCollections } from '../support/collections';
import { createDatabase, dropDatabases, type Engine, series, type TestDatabase } from '../support/databases';
import { Pair } from '../support/engine';

afterAll(() => Promise.all([dropDatabases(), dropCollections()]));

const LOCKED = 'Target: the row is locked. Another session holds a lock that this row needs.';
const TABLE = 'CREATE TABLE items (id int PRIMARY KEY, v int UNIQUE)';
const range = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);
const tenths = (from: number, count: number) => range(from, count).filter((id) => id % 10 === 0);

/** The first `each` rows differ, the next are only in the target, and the last only in the source. */
async function createPair(engine: Engine, each: number) {
  const source = await createDatabase('sqlite', [
    TABLE,
    `INSERT INTO items ${series('sqlite', each * 3, 'n, n')} WHERE n <= ${each} OR n > ${each * 2}`,
  ]);
  const target = await createDatabase(engine, [
    TABLE,
    `INSERT INTO items ${series(engine, each * 2, 'n, -n')}`,
  ]);
  return new Pair(source, target);
}

/** One by one, so that MySQL locks these rows and no gap. */
function lock(target: TestDatabase, ids: number[]) {
  return target.run(...ids.map((id) => `SELECT id FROM items WHERE id = ${id} FOR UPDATE`));
}

describe.concurrent.each(['postgresql', 'mysql', 'mariadb'] as const)('on %s', (engine) => {
  test('every tenth row is skipped, whether it is locked or another session is inserting it, and so in an undo', async () => {
    const pair = await createPair(engine, 1000);
    const { target } = pair;
    const run = await pair.compare();
    await target.run('BEGIN', `INSERT INTO items VALUES ${tenths(2001, 1000).map((id) => `(${id}, NULL)`)}`);
    await lock(target, tenths(1, 2000));
    let commits = 0;
    const fixed = await pair.reconcile(
      run,
      { allowMassDelete: true },
      { beforeCommit: async () => void commits++ },
    );
    expect(fixed).toMatchObject({
      inserted: 900,
      updated: 900,
      deleted: 900,
      skipped: Array(300).fill(LOCKED),
    });
    // The free rows went together, and not one by one between waits.
    expect(commits).toBeLessThanOrEqual(8);

    await target.run('ROLLBACK', 'BEGIN', 'INSERT INTO items VALUES (1001, NULL)');
    await lock(target, [1, 2001]);
    expect(await fixed.undo()).toMatchObject({
      restored: 2697,
      skipped: [1001, 1, 2001].map((id) => `${id}: ${LOCKED}`),
    });
    await target.run('ROLLBACK');
  });

  test('inserts that wait for a unique value are found without a wait for each', async () => {
    const pair = await createPair(engine, 100);
    const run = await pair.compare();
    let commits = 0;
    await pair.target.run(
      'BEGIN',
      `INSERT INTO items VALUES ${tenths(201, 100).map((v) => `(${-v}, ${v})`)}`,
    );
    const fixed = await pair.reconcile(run, {}, { beforeCommit: async () => void commits++ });
    await pair.target.run('ROLLBACK');
    expect(fixed).toMatchObject({
      inserted: 90,
      updated: 100,
      deleted: 100,
      skipped: Array(10).fill(LOCKED),
    });
    expect(commits).toBeLessThanOrEqual(3);
  });

  test('deletes so many that the server would scan the table do not wait for the rows that they leave', async () => {
    const target = await createDatabase(engine, [TABLE, `INSERT INTO items ${series(engine, 1000, 'n, n')}`]);
    const pair = new Pair(await createDatabase('sqlite', [TABLE]), target);
    const run = await pair.compare();
    await target.run('BEGIN');
    await lock(target, tenths(1, 1000));
    const batches: number[] = [];
    async function beforeCommit({ writes }) {
      batches.push(writes.length);
      await target.run('ROLLBACK');
    }
    await pair.reconcile(run, { allowMassDelete: true }, { beforeCommit });
    // The locks end with the first commit, and so within the wait.
    expect(batches).toEqual([900, 100]);
  });
});

test.concurrent.each([
  ['postgresql', ['BEGIN', 'LOCK TABLE items IN SHARE MODE'], 'ROLLBACK'],
  ['mysql', ['LOCK TABLES items READ'], 'UNLOCK TABLES'],
  ['mariadb', ['LOCK TABLES items READ'], 'UNLOCK TABLES'],
  ['sqlite', ['BEGIN IMMEDIATE'], 'ROLLBACK'],
  ['sqlite', ['BEGIN', 'SELECT count(*) FROM items'], 'ROLLBACK'],
] as const)('on %s, %s has every row skipped', async (engine, locking, unlocking) => {
  const pair = await createPair(engine, 1000);
  const run = await pair.compare();
  await pair.target.run(...locking);
  const { skipped } = await pair.reconcile(run, { allowMassDelete: true });
  await pair.target.run(unlocking);
  expect([skipped.length, ...new Set(skipped)]).toEqual([3000, LOCKED]);
});

test.concurrent(
  "on MongoDB, the documents of someone's transaction are skipped, and so in an undo",
  async () => {
    const documents = (ids: number[], sign: number) => ids.map((_id) => ({ _id, v: _id * sign }));
    const source = await createCollections({ items: documents([...range(1, 100), ...range(201, 100)], 1) });
    const target = await createCollections({ items: documents(range(1, 200), -1) });
    const [pair, items] = [new Pair(source, target), target.db.collection('items')];
    const run = await pair.compare();
    const session = target.db.client.startSession();
    const hold = (ids: number[]) => items.updateMany({ _id: { $in: ids } }, { $set: { v: 0 } }, { session });

    session.startTransaction();
    await hold(tenths(1, 200));
    await items.insertMany(documents(tenths(201, 100), 0), { session });
    const fixed = await pair.reconcile(run);
    await session.abortTransaction();
    expect(fixed).toMatchObject({ inserted: 90, updated: 90, deleted: 90, skipped: Array(30).fill(LOCKED) });

    session.startTransaction();
    await hold([2]);
    expect(await fixed.undo()).toMatchObject({ restored: 269, skipped: [`2: ${LOCKED}`] });
    await session.endSession();
    expect(await items.countDocuments({ v: { $gt: 0 } })).toBe(1);
  },
);
