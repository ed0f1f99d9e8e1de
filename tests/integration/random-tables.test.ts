import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { dropDatabases } from '../support/databases';
import { createPairs } from './type-cases/case';
import { randomTable } from './type-cases/random-table';

/** Set these to hunt for faults with other tables. */
const numRuns = Number(process.env.ROWPROOF_TEST_RUNS ?? 12);
const seed = Number(process.env.ROWPROOF_TEST_SEED ?? 1);

let pairFor;
let tables = 0;
beforeAll(async () => void (pairFor = await createPairs()));
afterAll(dropDatabases);

it.each([
  ['mysql', 'postgresql'],
  ['postgresql', 'mysql'],
])('reports exactly the edits planted in random tables from %s to %s, and repairs them', async (from, to) => {
  const property = fc.asyncProperty(randomTable, fc.integer({ min: 1, max: 6 }), async (table, fetchSize) => {
    const name = `random_${++tables}`;
    const pair = pairFor(from, to, name);
    await pair.source.run(...table.statements(name, from, 'source'));
    await pair.target.run(...table.statements(name, to, 'target'));

    let run;
    for (const strategy of ['AUTO', 'STREAM', 'DIGEST']) {
      run = await pair.compare({
        options: { strategy, fetchSize, parallelism: strategy === 'AUTO' ? 2 : 1 },
      });
      const found = run.differences.map(({ type, rows, columnDiffs }) =>
        [type, (rows.source ?? rows.target)[0].value, ...columnDiffs.map(({ column }) => column)].join(' '),
      );
      expect(found.sort()).toEqual(table.planted.toSorted());
      expect(run).toMatchObject({ transientDiscardedCount: 0, ...table.counts });
    }
    expect((await pair.reconcile(run)).skipped).toEqual([]);
    expect((await pair.compare()).brief).toEqual([]);

    // The servers' own word for it: the target now equals a copy that was loaded with the source's rows.
    await pair.target.run(...table.statements(`${name}_copy`, to, 'source'));
    const held = (which) => pair.target.rows(`SELECT * FROM ${which} ORDER BY n`);
    expect(await held(name)).toEqual(await held(`${name}_copy`));
  });
  await fc.assert(property, { seed: seed + from.length, numRuns, endOnFailure: true });
});
