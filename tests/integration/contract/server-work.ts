/** What a database may compute for Rowproof, besides reading rows. */
import { expect, it } from 'vitest';
import { integer, plain } from './reading';

export function hasher({ database, reading }) {
  it('hashes a range, so that only a change inside it shows', async () => {
    await database.run(
      'CREATE TABLE hashed (id int PRIMARY KEY, v int)',
      'INSERT INTO hashed VALUES (1, 1), (2, 1), (3, 1)',
    );
    const { session, read } = await reading('hashed');
    const fields = [0, 1].map((index) => ({ index, digits: null }));
    const digest = (keys) => session.hasher.digest(read, fields, { keys });
    const [low, high] = [{ through: [integer(2)] }, { after: [integer(2)] }];
    const before = [await digest(low), await digest(high)];
    await database.run('UPDATE hashed SET v = NULL WHERE id = 3');
    expect(before.map(({ rows }) => rows)).toEqual([2, 1]);
    expect(await digest(low)).toEqual(before[0]);
    expect((await digest(high)).hash).not.toBe(before[1].hash);
    expect((await session.hasher.digest({ ...read, key: [1] }, fields, {})).hash).toBeNull();
  });
}

export function measure({ reading }) {
  it('measures a table, with text in the order of its bytes', async () => {
    const { session, table, read } = await reading('stock');
    const [item, , units] = table.columns;
    const values = await session.measure(read, [
      { kind: 'rows' },
      { kind: 'count', column: units },
      { kind: 'sum', column: units, guard: { shrink: 0, low: '1', large: false } },
      { kind: 'min', column: item },
    ]);
    expect(plain(values)).toEqual(['5', '4', '13', 'C']);
  });
}

export function queries({ open }) {
  it('runs a query as text, and cuts it at a limit', async () => {
    const { queries } = await open();
    const run = (rows) =>
      queries.run('SELECT item, units FROM stock WHERE shop = 10 ORDER BY units IS NULL', {
        rows,
        bytes: 99,
      });
    const rows = [
      ['b', '1'],
      ['C', null],
    ];
    expect(await run(2)).toEqual({ columns: ['item', 'units'], rows, truncated: false });
    expect(await run(1)).toMatchObject({ rows: rows.slice(0, 1), truncated: true });
  });
}
