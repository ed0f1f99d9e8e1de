import { afterEach, describe, expect, test } from 'vitest';
import hardCases from '../fixtures/hard-cases.json';
import roundTwo from '../fixtures/round-two.json';
import { worded } from '../support/causes';
import { createDatabase, dropDatabases } from '../support/databases';
import { Pair } from '../support/engine';

afterEach(dropDatabases);

const settings = [
  ['default options, linguistic collation', {}, undefined],
  [
    'streamed in small ranges, byte collation',
    { strategy: 'STREAM', fetchSize: 7, reverifyDifferences: false },
    "ENCODING 'UTF8' LOCALE 'C'",
  ],
  [
    'hashed in small blocks',
    { strategy: 'DIGEST', fetchSize: 40, reverifyDifferences: false },
    "ENCODING 'UTF8' LOCALE 'C'",
  ],
] as const;

test('the process runs in a zone with daylight saving', () => {
  expect(new Date('2024-03-10T02:30:00').getHours()).toBe(3);
});

const cases = [...hardCases, ...roundTwo];
const onMariadb = (end) => (end.engine === 'mysql' ? { ...end, engine: 'mariadb' } : end);
const mariadbCases = cases
  .filter(({ source, target }) => source.engine === 'mysql' || target.engine === 'mysql')
  .map((item) => ({
    ...item,
    name: `${item.name}, on MariaDB`,
    source: onMariadb(item.source),
    target: onMariadb(item.target),
  }));

/** Cases with no key, or with values that must be converted first. */
const NEVER_HASHED =
  /^(?:bigint-changed|y-and-n|integer-key|no-key|guard-fractions|repair-keeps-spelling-of-boolean)|epoch/;

describe.each(settings)('%s', (_, options, locale) => {
  test.each([...cases, ...mariadbCases].map((item) => [item.name, item]))(
    '%s',
    async (name, { source, target, request = {}, expect: expected, reconcile, causes = [] }) => {
      const [from, to] = await Promise.all(
        [source, target].map(({ engine, sql }) => createDatabase(engine, sql, { settings: locale })),
      );
      const pair = new Pair(from, to, {
        ...request,
        sourceTable: source.table,
        targetTable: target.table,
        options: { ...options, ...request.options },
      });

      const run = await pair.compare();
      expect(run).toMatchObject({ ...expected, transientDiscardedCount: 0, schemaDifferencesCount: 0 });
      if (options.strategy)
        expect(run.strategyUsed).toBe(
          NEVER_HASHED.test(name) || [source, target].some(({ engine }) => engine === 'sqlite')
            ? 'STREAM'
            : options.strategy,
        );
      for (const cause of causes) expect(worded(run.findings)).toContainEqual(expect.objectContaining(cause));
      if (!reconcile) return;

      expect((await pair.reconcile(run)).skipped).toHaveLength(reconcile.skipped ?? 0);
      expect((await pair.compare()).status).toBe(reconcile.expectAfter);
      expect(await to.value(reconcile.targetQuery)).toBe(reconcile.targetValue);
    },
  );
});
