/** A table that changes under a workflow or a count has no verdict, as under a run. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createDatabase, dropDatabases, series, type TestDatabase } from '../support/databases';
import { Pair } from '../support/engine';
import { until } from '../support/site';
import { validateEntry } from '../support/workflow-levels';

const filling = (engine, name: string) => [
  `CREATE TABLE ${name} (id int PRIMARY KEY, v int)`,
  `INSERT INTO ${name} ${series(engine, 30, 'n, n')}`,
];
const levels = (metricsValidation: boolean, rowValidation: boolean) => ({
  validationConfiguration: { metricsValidation, rowValidation },
});
let source: TestDatabase;

/** The source's count waits at a gate while `change` is made. */
async function atGate<T>(start: () => Promise<T>, change: () => Promise<unknown>) {
  await source.run('SELECT pg_advisory_lock(1)');
  const result = start().catch((error) => error);
  await until('the gate', async () => (await source.rows(WAITING)).length > 0);
  await change().finally(() => source.run('SELECT pg_advisory_unlock_all()'));
  return result;
}
const WAITING =
  "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";

beforeAll(async () => {
  source = await createDatabase('postgresql', [
    ...filling('postgresql', 'items'),
    'CREATE FUNCTION gate() RETURNS boolean LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock_shared(1); SELECT true $$',
  ]);
});
afterAll(dropDatabases);

describe.each(['postgresql', 'mysql', 'mariadb'] as const)('a target on %s', (engine) => {
  let target: TestDatabase;
  beforeAll(async () => void (target = await createDatabase(engine)));
  const reset = () => target.run('DROP TABLE IF EXISTS items, former', ...filling(engine, 'items'));
  // After each, every row that is still to be read is as the source has it.
  const changes: Record<string, string[]> = {
    'gains a column': ['ALTER TABLE items ADD COLUMN w int'],
    'is truncated': ['TRUNCATE TABLE items', `INSERT INTO items ${series(engine, 30, 'n, n')}`],
    'is swapped': [
      ...filling(engine, 'twin'),
      'ALTER TABLE items RENAME TO former',
      'ALTER TABLE twin RENAME TO items',
    ],
  };

  test.each(Object.keys(changes))('that %s between two partitions has no verdict', async (name) => {
    const entry = { fullyQualifiedName: 'items', targetPartitionSizeRows: 10 };
    for (const root of [levels(true, false), levels(false, true)]) {
      await reset();
      const afterFirst = () => target.run(...changes[name]);
      await expect(validateEntry({ source, target }, entry, root, { afterFirst })).rejects.toMatchObject({
        code: 'TABLE_CHANGED',
      });
    }
  });

  test.each(['gains a column', 'is swapped'])('that %s while it is counted has no verdict', async (name) => {
    const entry = { fullyQualifiedName: 'items', sourceWhereClause: 'gate()' };
    const request = { options: { countOnly: true }, queryOptions: { whereConditionSource: 'gate()' } };
    for (const start of [
      () => validateEntry({ source, target }, entry, levels(false, false)),
      () => new Pair(source, target).compare(request),
    ]) {
      await reset();
      const result = await atGate<unknown>(start, () => target.run(...changes[name]));
      expect(result).toMatchObject({ code: 'TABLE_CHANGED' });
    }
  });

  test('that was loaded anew counts as changed, though its watermarks are the same', async () => {
    const synchronization = { strategy: 'watermark', watermarkColumn: 'id' };
    const probe = async () =>
      (await validateEntry({ source, target }, 'items', { synchronization })).partitions[0].probe;
    await reset();
    const first = await probe();
    expect(await probe()).toBe(first);
    await target.run(...changes['is truncated']);
    expect([first, null]).not.toContain(await probe());
  });
});

test('a level that checked nothing is no success', async () => {
  const target = await createDatabase('postgresql', [filling('postgresql', 'items')[0]]);
  expect(await validateEntry({ source, target }, 'items')).toMatchObject({
    emptyTarget: true,
    metrics: 'NOT_VALIDATED',
    rows: 'NOT_VALIDATED',
  });
});

describe.each([
  ['schema', levels(false, false)],
  ['metrics', levels(true, false)],
  ['incremental row', { ...levels(false, true), synchronization: { strategy: 'checksum' } }],
])('what a run refuses is refused at the %s level:', (_, root) => {
  const account = `u_${crypto.randomUUID().slice(0, 8)}`;
  let own: TestDatabase;
  const validate = (name: string) => {
    const url = String(Object.assign(new URL(own.url), { username: account, password: 'pw' }));
    return validateEntry(
      { source, target: { ...own, url } },
      { fullyQualifiedName: 'items', targetName: name },
      root,
    );
  };
  beforeAll(async () => {
    own = await createDatabase('postgresql', [
      ...['secured', 'narrowed'].flatMap((name) => filling('postgresql', name)),
      `CREATE USER ${account} PASSWORD 'pw'`,
      'ALTER TABLE secured ENABLE ROW LEVEL SECURITY',
      'CREATE POLICY most ON secured USING (id <= 30)',
      'INSERT INTO secured VALUES (31, 31)',
      `GRANT SELECT ON secured TO ${account}`,
      `GRANT SELECT (id) ON narrowed TO ${account}`,
    ]);
  });
  afterAll(() => own.run(`DROP OWNED BY ${account}`, `DROP USER ${account}`));

  test('hidden rows, hidden columns, and a table against itself', async () => {
    await expect(validate('secured')).rejects.toMatchObject({ code: 'ROWS_HIDDEN' });
    await expect(validate('narrowed')).rejects.toMatchObject({ code: 'COLUMNS_HIDDEN' });
    const target = { ...source, url: source.url.replace('127.0.0.1', 'localhost') };
    await expect(validateEntry({ source, target }, 'items', root)).rejects.toMatchObject({
      code: 'SAME_TABLE',
    });
  });
});
