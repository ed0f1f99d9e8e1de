import { setTimeout } from 'node:timers/promises';
import { afterEach, describe, expect, test } from 'vitest';
import { dropDatabases, series } from '../support/databases';
import { pairOf } from '../support/engine';

afterEach(dropDatabases);

const TABLE = 'CREATE TABLE items (id INT PRIMARY KEY, v INT, note VARCHAR(9))';
const filled = (rows) =>
  pairOf(
    ...['mysql', 'postgresql'].map((engine) => [
      TABLE,
      `INSERT INTO items ${series(engine, rows, "n, 0, 'x'")}`,
    ]),
  );

/** Calls `action` before each page of differences is read again, with the page's number. */
const beforeReread = (action) => ({
  onLedger(ledger) {
    const read = ledger.read.bind(ledger);
    let page = 0;
    ledger.read = async function* () {
      for await (const entries of read()) {
        if (ledger.progress.phase !== 'SCANNING') await action(page++);
        yield entries;
      }
    };
    const first = ledger.first.bind(ledger);
    ledger.first = (count) => ((ledger.read = read), first(count));
  },
});

describe('re-verify', () => {
  const drifted = async () => {
    const pair = await filled(6);
    await pair.target.run(
      'UPDATE items SET v = 1 WHERE id < 3',
      'DELETE FROM items WHERE id IN (3, 4)',
      "INSERT INTO items VALUES (7, 0, 'x')",
    );
    return pair;
  };

  test('discards differences that are gone, a row gone on both sides included', async () => {
    const pair = await drifted();
    const catchUp = async () => {
      await pair.target.run(
        'UPDATE items SET v = 0 WHERE id = 1',
        "INSERT INTO items VALUES (3, 0, 'x')",
        'DELETE FROM items WHERE id = 7',
      );
      await pair.source.run('DELETE FROM items WHERE id = 4');
    };
    expect(await pair.compare({}, beforeReread(catchUp))).toMatchObject({
      brief: ['ROW_MISMATCH 2 v'],
      transientDiscardedCount: 4,
      totalDifferences: 1,
    });
  });

  test('reports a difference as it now is', async () => {
    const pair = await drifted();
    const change = () =>
      pair.target.run('DELETE FROM items WHERE id = 1', "INSERT INTO items VALUES (3, 0, 'y')");
    expect(await pair.compare({}, beforeReread(change))).toMatchObject({
      brief: [
        'MISSING_IN_TARGET 1',
        'ROW_MISMATCH 2 v',
        'ROW_MISMATCH 3 note',
        'MISSING_IN_TARGET 4',
        'MISSING_IN_SOURCE 7',
      ],
      rowMismatchesCount: 2,
    });
  });

  test.each([
    ['nothing', 'SELECT 1', ['ROW_MISMATCH 2 v', 'ROW_MISMATCH 3 note']],
    ['one digit', 'UPDATE items SET v = 0 WHERE id = 2', ['ROW_MISMATCH 3 note']],
    ['a NULL', "UPDATE items SET note = 'x' WHERE id = 3", ['ROW_MISMATCH 2 v']],
    [
      'two rows that trade places',
      'UPDATE items SET id = 5 - id WHERE id IN (2, 3)',
      ['ROW_MISMATCH 2 note', 'ROW_MISMATCH 3 v'],
    ],
  ])('sees a change of %s among rows that are otherwise untouched', async (_, change, brief) => {
    const pair = await filled(6);
    await pair.target.run(
      'ALTER TABLE items DROP CONSTRAINT items_pkey',
      'UPDATE items SET v = 1 WHERE id = 2',
      'UPDATE items SET note = NULL WHERE id = 3',
    );
    expect(
      (
        await pair.compare(
          {},
          beforeReread(() => pair.target.run(change)),
        )
      ).brief,
    ).toEqual(brief);
  });

  test('can be switched off', async () => {
    const pair = await drifted();
    const empty = () =>
      Promise.all([pair.source.run('DELETE FROM items'), pair.target.run('DELETE FROM items')]);
    expect(
      await pair.compare({ options: { reverifyDifferences: false } }, beforeReread(empty)),
    ).toMatchObject({ totalDifferences: 5, transientDiscardedCount: 0 });
    expect(await pair.compare({}, beforeReread(empty))).toMatchObject({
      status: 'COMPLETED',
      transientDiscardedCount: 5,
    });
  });

  test('discards a duplicate that was removed', async () => {
    const pair = await filled(2);
    await pair.target.run(
      'ALTER TABLE items DROP CONSTRAINT items_pkey',
      "INSERT INTO items VALUES (1, 5, 'x'), (2, 0, 'x')",
    );
    expect(
      (
        await pair.compare(
          {},
          beforeReread(() => pair.target.run('DELETE FROM items WHERE v = 5')),
        )
      ).brief,
    ).toEqual(['DUPLICATE_KEY 2']);
  });

  test.each([
    [2, 'COMPLETED_WITH_WARNINGS', null, ['ROW_MISMATCH 2999 v', 'ROW_MISMATCH 3000 v']],
    [1, 'COMPLETED_WITH_WARNINGS', 'DIFFERENCE_LIMIT_REACHED', ['ROW_MISMATCH 2999 v']],
  ])('lets no lagging row use up a limit of %i', async (maxEmittedDifferences, status, errorCode, brief) => {
    const pair = await filled(3000);
    await pair.target.run('UPDATE items SET v = 1');
    // The copy catches up with one more block of rows each time that it is looked at.
    const catchUp = (page) =>
      pair.target.run(`UPDATE items SET v = 0 WHERE id <= LEAST(2998, ${1500 * (page + 1)})`);
    const run = await pair.compare(
      { options: { maxEmittedDifferences, fetchSize: 10 } },
      beforeReread(catchUp),
    );
    expect(run).toMatchObject({
      status,
      errorCode,
      brief,
      totalDifferences: brief.length,
      sourceRowsCount: 3000,
    });
    expect(run.transientDiscardedCount).toBeGreaterThan(maxEmittedDifferences);
  });

  test('never turns a run that stopped at its limit into a pass', async () => {
    const pair = await filled(6);
    await pair.target.run('UPDATE items SET v = 1');
    const run = await pair.compare(
      { options: { maxEmittedDifferences: 2 } },
      beforeReread(() => pair.target.run('UPDATE items SET v = 0 WHERE id < 3')),
    );
    expect(run).toMatchObject({ status: 'COMPLETED_WITH_WARNINGS', errorCode: 'DIFFERENCE_LIMIT_REACHED' });
  });

  test.each([
    ['a table that is gone', 'ALTER TABLE items RENAME TO moved'],
    [
      'a lost connection',
      "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'rowproof'",
    ],
  ])('keeps the rest, with a notice, after %s', async (_, breakage) => {
    const pair = await filled(700);
    await pair.target.run('UPDATE items SET v = 1');
    const run = await pair.compare(
      {},
      beforeReread((page) => pair.target.run(page === 0 ? 'UPDATE items SET v = 0' : breakage)),
    );
    expect(run).toMatchObject({
      status: 'COMPLETED_WITH_WARNINGS',
      transientDiscardedCount: 500,
      rowMismatchesCount: 200,
    });
    expect(run.notice('REVERIFY_INCOMPLETE')).toContain('Target');
  });
});

describe('settleSeconds', () => {
  const LAG_MS = 3000;

  /** Runs `work` while a writer changes the source, and a copier repeats each statement on the target later. */
  async function whileReplicating(pair, statementsAt, work) {
    const queue = [];
    let running = true;
    const writer = async () => {
      for (let tick = 1; running; tick++) {
        for (const sql of statementsAt(tick)) {
          await pair.source.run(sql);
          queue.push({ sql, due: Date.now() + LAG_MS });
        }
        await setTimeout(50);
      }
    };
    const copier = async () => {
      while (running)
        await (queue[0]?.due <= Date.now() ? pair.target.run(queue.shift().sql) : setTimeout(10));
    };
    const loops = Promise.all([writer(), copier()]);
    try {
      await setTimeout(1000);
      return await work();
    } finally {
      running = false;
      await loops;
    }
  }

  test('reports only the rows that really drifted while a copier lags behind a writer', async () => {
    const pair = await filled(2000);
    await pair.target.run(
      "UPDATE items SET note = 'drifted' WHERE id IN (4, 5)",
      'DELETE FROM items WHERE id = 6',
      "INSERT INTO items VALUES (0, 0, 'x')",
    );
    // Rows 1 to 4 are hot, and so never equal on both sides at one moment.
    const statementsAt = (tick) => [
      `UPDATE items SET v = ${tick} WHERE id IN (1, ${2 + (tick % 3)}, ${100 + tick})`,
      `INSERT INTO items VALUES (${5000 + tick}, 0, 'x')`,
      `DELETE FROM items WHERE id = ${2000 - tick}`,
    ];
    const [hasty, settled] = await whileReplicating(pair, statementsAt, async () => [
      await pair.compare(),
      await pair.compare({ options: { settleSeconds: 9 } }),
    ]);

    expect(hasty.brief).toContain('ROW_MISMATCH 1 v');
    expect(settled.brief).toEqual([
      'MISSING_IN_SOURCE 0',
      'ROW_MISMATCH 4 v,note',
      'ROW_MISMATCH 5 note',
      'MISSING_IN_TARGET 6',
    ]);
    expect(settled.transientDiscardedCount).toBeGreaterThan(3);
    expect(settled.notice('STILL_CHANGING')).toMatch(/^1 reported row/);
  });

  test('ends as soon as nothing is left to wait for', async () => {
    const pair = await filled(2);
    await pair.target.run('UPDATE items SET v = 1');
    const catchUp = (page) => page === 2 && pair.target.run('UPDATE items SET v = 0');
    expect(await pair.compare({ options: { settleSeconds: 3600 } }, beforeReread(catchUp))).toMatchObject({
      status: 'COMPLETED',
      transientDiscardedCount: 2,
    });
  });

  test('still reports a row whose target stops one version short of a source that is at rest', async () => {
    const pair = await filled(1);
    await pair.target.run('UPDATE items SET v = -1');
    const steps = [
      null,
      () => pair.source.run('UPDATE items SET v = 1'),
      () => pair.target.run('UPDATE items SET v = 0'),
    ];
    expect(
      (
        await pair.compare(
          { options: { settleSeconds: 4 } },
          beforeReread((page) => steps[page]?.()),
        )
      ).brief,
    ).toEqual(['ROW_MISMATCH 1 v']);
  });
});
