import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createDatabase } from '../../support/databases';
import {
  clearUp,
  createPair,
  expectSound,
  MANY_FIXES,
  privateServer,
  sessionsOn,
} from '../../support/faults';
import { type Api, runCli, startSite, until } from '../../support/site';

let sites;
let api: Api;
/** Its site takes a second's silence for a stall, so no other test can hold an answer there. */
let impatient: Api;

beforeAll(async () => {
  sites = await Promise.all(
    ['60', '1'].map(async (seconds) =>
      startSite({
        env: { DATABASE_URL: (await createDatabase('postgresql')).url, ROWPROOF_STALL_SECONDS: seconds },
      }),
    ),
  );
  [api, impatient] = sites.map(({ admin }) => admin);
});
afterAll(async () => {
  await Promise.all(sites.map((site) => site.stop()));
  await clearUp();
});

const ENDS = [
  { side: 'source', engine: 'mysql', label: 'Source' },
  { side: 'target', engine: 'postgresql', label: 'Target' },
] as const;

async function expectFailure(through: Api, jobId: string, errorCode: string, cause: string | RegExp) {
  expect(await through.finished(jobId)).toMatchObject({
    status: 'FAILED',
    errorCode,
    errorMessage: expect.stringMatching(cause),
  });
}

describe.concurrent.each(ENDS)('a $side on $engine', ({ side, engine, label }) => {
  test('that stalls for every connection fails the run with the cause', async () => {
    const pair = await createPair(impatient);
    const { jobId } = await pair.holdRun(side);
    pair[side].proxy.stall('open and new');
    await expectFailure(
      impatient,
      jobId,
      'CONNECTION_FAILED',
      `^${label}: .*stalled.* 1 second .*does not answer`,
    );
    pair[side].proxy.cut();
    await expectSound(impatient, pair);
  });

  test('whose connection stalls fails the run, and the server is rid of the session', async () => {
    const pair = await createPair(impatient);
    const { jobId } = await pair.holdRun(side);
    pair[side].proxy.stall('open');
    const sessions = await sessionsOn(pair[side]);
    await expectFailure(
      impatient,
      jobId,
      'CONNECTION_FAILED',
      `^${label}: .*stalled.*not working on the query`,
    );
    await until('one session less', async () => (await sessionsOn(pair[side])).length < sessions.length);
    pair[side].proxy.cut();
    await expectSound(impatient, pair);
  });

  test('that restarts fails the run with the cause', async () => {
    const server = await privateServer(engine);
    const pair = await createPair(api, { servers: { [side]: server.url } });
    const { jobId, release } = await pair.holdRun(side);
    await server.restart(pair[side]);
    release();
    await expectFailure(api, jobId, 'CONNECTION_FAILED', `^${label}: .*(lost|terminating)`);
    await expectSound(api, pair);
  });

  test('whose connection is cut in the middle of an answer fails the run with the cause', async () => {
    const pair = await createPair(api);
    const { jobId } = await pair.holdRun(side);
    pair[side].proxy.cut();
    await expectFailure(
      api,
      jobId,
      'CONNECTION_FAILED',
      `^${label}: the connection to the database was lost`,
    );
    await expectSound(api, pair);
  });
});

describe.concurrent.each(['mysql', 'mariadb', 'postgresql'] as const)('a target on %s', (target) => {
  const isPostgres = target === 'postgresql';

  test('that is changed between two ranges gives no verdict', async () => {
    const pair = await createPair(api, { target });
    const retype = (column) =>
      `ALTER TABLE items ${isPostgres ? `ALTER ${column} TYPE` : `MODIFY ${column}`}`;
    const swap = ['ALTER TABLE items RENAME TO former', 'ALTER TABLE twin RENAME TO items'];
    const changes: [string[], string, RegExp][] = [
      [['DROP TABLE items'], 'QUERY_FAILED', /^Target: .*items.* exist/],
      [['ALTER TABLE items DROP COLUMN v'], 'QUERY_FAILED', /^Target: .*column/],
      [['ALTER TABLE items ADD COLUMN w int'], 'TABLE_CHANGED', /columns of a table changed/],
      [[`${retype('v')} decimal(9, 2)`], 'TABLE_CHANGED', /columns of a table changed/],
      [[`${retype('id')} decimal(9, 2)`], 'TABLE_CHANGED', /columns of a table changed/],
      [['TRUNCATE TABLE items'], 'TABLE_CHANGED', /target table "items" was truncated/],
      // The twin differs where the run has already looked, and nowhere else.
      [
        [...pair.filling('target', 'twin'), 'UPDATE twin SET v = 0 WHERE id = 1', ...swap],
        'TABLE_CHANGED',
        /target table "items" .*replaced/,
      ],
    ];
    for (const [statements, code, cause] of changes) {
      const { jobId, release } = await pair.holdRun('target');
      await pair.target.run(...statements);
      release();
      await expectFailure(api, jobId, code, cause);
      await pair.target.run('DROP TABLE IF EXISTS items, former', ...pair.filling('target'));
    }
    await expectSound(api, pair);
  });

  test('whose connection is cut at a commit says what is in doubt, and keeps what it wrote undoable', async () => {
    const pair = await createPair(api, { target, ...MANY_FIXES });
    for (const [held, said] of [
      ['second commit', /^Target: .*lost.* 100 rows may have been written.* 2,500 fixes had landed/],
      ['first answer', /^Target: .*lost.* 2,500 rows may have been written.* \(reconciliation /],
    ] as const) {
      const { answer } = await pair.holdReconcile(api, held);
      pair.target.proxy.cut();
      expect(await answer).toMatchObject({
        body: { error: { code: 'CONNECTION_FAILED', message: expect.stringMatching(said) } },
      });
      expect(await pair.target.value('SELECT count(*) FROM items WHERE v = id')).toBe('2500');
      await expectSound(api, pair);
    }
  });

  test('with a locked row gets every other fix, and a locked table none', async () => {
    const pair = await createPair(api, { target, every: 60 });
    const run = await api.validate(pair.entity);
    await pair.target.run('BEGIN', 'SELECT id FROM items FOR UPDATE');
    expect((await api.reconcile(run)).body).toMatchObject({ updatedCount: 0, skippedCount: 20 });

    await pair.target.run('COMMIT', 'BEGIN', 'SELECT id FROM items WHERE id = 600 FOR UPDATE');
    expect((await api.reconcile(run)).body).toMatchObject({
      updatedCount: 19,
      skipped: [{ reason: expect.stringMatching(/^Target: .*Another session holds a lock/) }],
    });
    await pair.target.run('COMMIT');
    expect((await api.reconcile(run)).body).toMatchObject({ updatedCount: 1, skippedCount: 0 });
    await expectSound(api, pair);
  });
});

test.concurrent.each(['mysql', 'postgresql'] as const)(
  'a read-only target on %s is compared, and not written to',
  async (target) => {
    const pair = await createPair(api, { target });
    const setting = target === 'mysql' ? 'READ ONLY' : 'SET default_transaction_read_only';
    const setReadOnly = (on: number) =>
      pair.target.run(`ALTER DATABASE ${pair.target.name} ${setting} = ${on}`);
    await setReadOnly(1);
    const { body } = await api.reconcile(await api.validate(pair.entity)).finally(() => setReadOnly(0));
    expect(body.error).toMatchObject({
      code: 'QUERY_FAILED',
      message: expect.stringMatching(/^Target: .*read.only/i),
    });
    await expectSound(api, pair);
  },
);

test.each(['serve --port 0', 'worker'])('a stall time that is not a number stops %s', async (command) => {
  expect(await runCli(command.split(' '), { ROWPROOF_STALL_SECONDS: 'soon' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ROWPROOF_STALL_SECONDS must be a number'),
  });
});
