/** A pair of tables whose run or reconciliation can be held at a known point, and the check that ends each fault's test. */
import { expect } from 'vitest';
import { startMysql } from '../../scripts/servers/mysql';
import { startPostgres } from '../../scripts/servers/postgres';
import { type Proxy, startProxy } from '../../scripts/servers/proxy';
import { createScratch } from '../../scripts/servers/scratch';
import { createDatabase, dropDatabases, type Engine, series, type TestDatabase } from './databases';
import { dump } from './dump';
import { type Api, until } from './site';

export type Side = 'source' | 'target';
type End = TestDatabase & { proxy: Proxy };

/** The note of rows 550 to 650, which lie in the third and fourth of a run's ranges. */
const HALFWAY = 'halfway';
/** Ranges of 200 rows, one at a time. */
const OPTIONS = { fetchSize: 10, parallelism: 1, strategy: 'STREAM' };

export const closers: (() => unknown)[] = [];

export async function clearUp() {
  await dropDatabases().finally(() => Promise.all(closers.splice(0).map((close) => close())));
}

/** A server for one test alone, which it may restart. */
export async function privateServer(engine: 'mysql' | 'postgresql') {
  const scratch = createScratch();
  closers.push(() => scratch.stop());
  const url = await (engine === 'mysql' ? startMysql : startPostgres)(scratch, 16);
  return {
    url,
    async restart(database: TestDatabase) {
      if (engine === 'mysql') await database.run('FLUSH ENGINE LOGS');
      await scratch.restart();
      await database.reconnect();
    },
  };
}

/** The server's ids of Rowproof's sessions on a database. */
export async function sessionsOn(database: TestDatabase, { waitingForLock = false } = {}) {
  if (database.engine !== 'postgresql') {
    const found = await database.rows(
      `SELECT ID FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ID <> CONNECTION_ID() AND (${!waitingForLock} OR STATE LIKE 'Waiting for table%')`,
    );
    return found.flat();
  }
  // Within a transaction, the server would keep giving its first answer.
  await database.run('SELECT pg_stat_clear_snapshot()');
  const found = await database.rows(
    `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'rowproof' AND (${!waitingForLock} OR wait_event_type = 'Lock')`,
  );
  return found.flat();
}

/** Keeps even readers out, until the function that it returns is called. */
export async function lockItems(database: TestDatabase) {
  const isPostgres = database.engine === 'postgresql';
  await database.run(...(isPostgres ? ['BEGIN', 'LOCK TABLE items'] : ['LOCK TABLES items WRITE']));
  return () => database.run(isPostgres ? 'COMMIT' : 'UNLOCK TABLES');
}

interface Shape {
  source?: Engine;
  target?: Engine;
  servers?: Partial<Record<Side, string>>;
  rows?: number;
  /** Each such row differs. */
  every?: number;
}

/** Enough fixes for two transactions. */
export const MANY_FIXES = { rows: 2600, every: 1 };

export async function createPair(api: Api, shape: Shape = {}) {
  const { source = 'mysql', target = 'postgresql', servers = {}, rows = 1200, every = 100 } = shape;
  const engines = { source, target };

  function filling(side: Side, table = 'items') {
    const value = side === 'source' ? 'n' : `CASE WHEN n % ${every} = 0 THEN -n ELSE n END`;
    const note = `CASE WHEN n BETWEEN 550 AND 650 THEN '${HALFWAY}' ELSE 'row' END`;
    return [
      `CREATE TABLE ${table} (id int PRIMARY KEY, v int, note varchar(9))`,
      `INSERT INTO ${table} ${series(engines[side], rows, `n, ${value}, ${note}`)}`,
    ];
  }
  async function createEnd(side: Side): Promise<End> {
    const database = await createDatabase(engines[side], filling(side), { server: servers[side] });
    const proxy = await startProxy(database.url);
    closers.push(() => proxy.close());
    return { ...database, proxy };
  }
  const ends = { source: await createEnd('source'), target: await createEnd('target') };
  const entity = await api.addEntity(await api.addPipeline(ends.source.proxy, ends.target.proxy));

  return {
    ...ends,
    entity,
    rows,
    differing: Array.from({ length: rows / every }, (_, index) => (index + 1) * every),
    before: await dump(ends.target),
    filling,
    /** The runs that `expectSound` has checked, the last of which is fresh. */
    checked: [] as string[],

    /** Starts a run, and holds one side's answer in the middle of its third range. The server holds no lock by then. */
    async holdRun(side: Side, through = api) {
      const held = ends[side].proxy.holdAt(HALFWAY);
      const jobId = await through.start({ ...entity, options: OPTIONS });
      return { jobId, release: await held };
    },

    /**
     * Reconciles a run, and holds the target's answer to the first commit, or else the second
     * commit on its way there. `answer` is that of the waiting call.
     */
    async holdReconcile(through = api, held: 'first answer' | 'second commit' = 'first answer') {
      const run = { jobId: this.checked.at(-1) ?? (await through.validate(entity)).jobId };
      const first = ends.target.proxy.holdAnswerTo('COMMIT');
      const answer = through.reconcile(run).catch(() => 'no answer' as const);
      const release = await first;
      if (held === 'first answer') return { answer, release };
      const second = ends.target.proxy.holdAt('COMMIT');
      release();
      return { answer, release: await second };
    },
  };
}

export type Pair = Awaited<ReturnType<typeof createPair>>;

async function expectExact(api: Api, { rows, differing }: Pair, run) {
  expect(run).toMatchObject({
    status: 'COMPLETED_WITH_WARNINGS',
    errorCode: null,
    sourceRowsScanned: rows,
    targetRowsScanned: rows,
    totalDifferences: differing.length,
    found: { rowMismatchesCount: differing.length, totalDifferences: differing.length },
  });
  const listed = await api.differences(run, '?limit=100');
  expect(listed.map(({ keyJson }) => Number(JSON.parse(keyJson).id.value))).toEqual(differing.slice(0, 100));
}

/** The entity's runs or reconciliations, newest first, once none is active. */
export function settled(api: Api, { entity }: Pair, what: 'runs' | 'reconciliations') {
  return until(`the end of the ${what}`, async () => {
    const { items } = await api.ok('GET', `/data-comparison/${what}?entityId=${entity.entityId}`);
    return items.every(({ endedAt }) => endedAt !== null) && items;
  });
}

/** What must hold after any fault, once the tables are as they were made, but for Rowproof's own fixes. */
export async function expectSound(api: Api, pair: Pair) {
  const [runs, reconciliations] = [
    await settled(api, pair, 'runs'),
    await settled(api, pair, 'reconciliations'),
  ];
  for (const side of ['source', 'target'] as const)
    await until(`no session on the ${side}`, async () => (await sessionsOn(pair[side])).length === 0);

  for (const { id, undoable } of reconciliations) {
    if (!undoable) continue;
    expect(await api.ok('POST', `/data-comparison/reconciliations/${id}/undo`)).toMatchObject({
      skippedCount: 0,
    });
  }
  expect(await dump(pair.target)).toEqual(pair.before);

  for (const { jobId } of runs.filter(({ jobId }) => !pair.checked.includes(jobId))) {
    const run = await api.finished(jobId);
    if (run.status.startsWith('COMPLETED')) await expectExact(api, pair, run);
    else expect([run.totalDifferences, await api.differences(run)]).toEqual([0, []]);
    expect(run.errorCode).not.toBe('INTERNAL_ERROR');
  }
  const fresh = await api.validate(pair.entity);
  await expectExact(api, pair, fresh);
  pair.checked.push(...runs.map(({ jobId }) => jobId), fresh.jobId);
}
