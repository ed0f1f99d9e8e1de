import pg from 'pg';
import { afterAll, describe, expect, test } from 'vitest';
import { startPgbouncer } from '../../scripts/servers/pgbouncer';
import { accountOn, ordinaryAccountOn, WRITE } from '../support/accounts';
import { createDatabase, dropDatabases, type Engine, series, sqlEngines } from '../support/databases';
import { Pair, pairOf } from '../support/engine';

afterAll(dropDatabases);

/** By table: its columns besides `id`, then its foreign keys. */
type Schema = Record<string, string[]>;

const SHOP: Schema = {
  orders: ['customer INT NOT NULL', '(customer) REFERENCES customer (id) ON DELETE CASCADE'],
  store: ['manager INT NOT NULL UNIQUE', '(manager) REFERENCES staff (id)'],
  customer: ['email VARCHAR(9) NOT NULL UNIQUE, store INT NOT NULL', '(store) REFERENCES store (id)'],
  staff: [
    'store INT NOT NULL, boss INT',
    '(store) REFERENCES store (id) ON DELETE RESTRICT',
    '(boss) REFERENCES staff (id)',
  ],
};
/**
 * Store 2 is missing with its manager, and store 3 is extra with its own. Order 2 moves from an extra customer to a
 * missing one, and order 3 to a missing one that needs the e-mail of the extra one which it leaves.
 */
const WANTED = {
  store: '(1, 1), (2, 2)',
  staff: '(1, 1, NULL), (2, 2, 4), (4, 2, 1)',
  customer: "(1, 'a', 1), (2, 'b', 2), (5, 'e', 1)",
  orders: '(1, 1), (2, 2), (3, 5), (4, 2)',
};
const DAMAGED = {
  store: '(1, 1), (3, 3)',
  staff: '(1, 1, NULL), (3, 3, 5), (5, 3, 1)',
  customer: "(1, 'a', 1), (3, 'c', 3), (4, 'e', 1)",
  orders: '(1, 1), (2, 3), (3, 4), (5, 3)',
};
const WHOLE = { inserted: 6, updated: 2, deleted: 6, resolved: 0, skipped: [] };

function create(engine: Engine, schema: Schema, rows: Record<string, string>, ...later: string[]) {
  const entries = Object.entries(schema);
  const inline = (keys: string[]) =>
    engine === 'sqlite' ? keys.map((key) => `, FOREIGN KEY ${key}`).join('') : '';
  const added = entries.flatMap(([name, [, ...keys]]) =>
    keys.map((key) => `ALTER TABLE ${name} ADD FOREIGN KEY ${key}`),
  );
  return createDatabase(engine, [
    ...(engine === 'sqlite' ? ['PRAGMA foreign_keys = OFF'] : []),
    ...entries.map(
      ([name, [columns, ...keys]]) => `CREATE TABLE ${name} (id INT PRIMARY KEY, ${columns}${inline(keys)})`,
    ),
    ...Object.entries(rows).map(
      ([name, values]) => `INSERT INTO ${name} ${values.startsWith('(') ? 'VALUES ' : ''}${values}`,
    ),
    ...(engine === 'sqlite' ? [] : added),
    ...later,
  ]);
}

async function migration(
  engine: Engine,
  schema: Schema,
  wanted,
  damaged,
  later: string[] = [],
  account = ordinaryAccountOn,
) {
  const [source, target] = [
    await create('sqlite', schema, wanted),
    await create(engine, schema, damaged, ...later),
  ];
  const pair = new Pair(source, engine === 'sqlite' ? target : await account(target));
  const names = Object.keys(schema);
  const rowsOf = async (database) => {
    const all = {};
    for (const name of names) all[name] = await database.rows(`SELECT * FROM ${name} ORDER BY id`);
    return all;
  };
  const runs = [];
  for (const table of names) runs.push(await pair.compare({ table }));
  return {
    target,
    repair: (options = {}, hooks = {}) => pair.reconcile(runs, options, hooks),
    rows: () => rowsOf(target),
    wanted: await rowsOf(source),
    damaged: await rowsOf(target),
  };
}

async function expectRoundTrip({ repair, rows, wanted, damaged }, counts, options = {}) {
  expect(await repair({ ...options, dryRun: true })).toMatchObject({ ...counts, notices: [] });
  expect(await rows()).toEqual(damaged);
  const done = await repair(options);
  expect(done).toMatchObject({ ...counts, notices: [] });
  expect(await rows()).toEqual(wanted);
  expect(await done.undo()).toMatchObject({ unchanged: 0, skipped: [], notices: [] });
  expect(await rows()).toEqual(damaged);
}

const asAdministrator = async (target) => target;

describe.concurrent.each(sqlEngines)('on %s, for an ordinary account', (engine) => {
  test('one repair mends every table as its preview said, and one undo reverses it', async () => {
    const shop = await migration(engine, SHOP, WANTED, DAMAGED);
    await expectRoundTrip(shop, WHOLE);
    // No row is left to a cascade, which would take it without an image.
    await expectRoundTrip(shop, WHOLE, { allowCascade: true });

    let commits = 0;
    const beforeCommit = async ({ columns }) => {
      if (columns.includes('manager') && commits++ === 0) throw new Error('Killed');
    };
    await expect(shop.repair({}, { beforeCommit })).rejects.toThrow('Killed');
    expect((await shop.repair()).skipped).toEqual([]);
    expect(await shop.rows()).toEqual(shop.wanted);
  });

  test('a code that rows refer to changes with them, whether or not it cascades', async () => {
    const schema = {
      lands: ['code INT NOT NULL UNIQUE'],
      towns: ['land INT NOT NULL, v INT', '(land) REFERENCES lands (code)'],
      areas: ['code INT NOT NULL UNIQUE'],
      shops: ['area INT NOT NULL, v INT', '(area) REFERENCES areas (code) ON UPDATE CASCADE'],
    };
    const rows = (parents: string, children: string) => ({
      lands: parents,
      towns: children,
      areas: parents,
      shops: children,
    });
    const both = await migration(
      engine,
      schema,
      rows('(1, 11)', '(1, 11, 1), (2, 11, 2)'),
      rows('(1, 10)', '(1, 10, 0), (3, 10, 3)'),
    );
    await expectRoundTrip(both, { inserted: 2, updated: 4, deleted: 2, skipped: [] });
  });

  test('a cycle is left whole when a row outside it refers to it, or it lacks a third parent', async () => {
    const schema = {
      a: [
        'b INT NOT NULL, kind INT',
        '(b) REFERENCES b (id) ON DELETE CASCADE',
        '(kind) REFERENCES kinds (id)',
      ],
      b: ['a INT NOT NULL', '(a) REFERENCES a (id) ON DELETE CASCADE'],
      kinds: ['v INT'],
    };
    const { repair, rows, damaged } = await migration(
      engine,
      schema,
      { a: '(1, 1, NULL), (2, 2, 7)', b: '(1, 1), (2, 2)' },
      { a: '(3, 3, NULL), (4, 4, NULL)', b: '(3, 3), (4, 4)' },
      ['CREATE TABLE notes (b INT, FOREIGN KEY (b) REFERENCES b (id))', 'INSERT INTO notes VALUES (4)'],
    );
    const { inserted, deleted, skipped, undo } = await repair();
    expect([inserted, deleted, skipped.length]).toEqual([2, 2, 4]);
    expect((await rows()).b).toEqual([
      ['1', '1'],
      ['4', '4'],
    ]);
    await undo();
    expect(await rows()).toEqual(damaged);
  });
});

test.concurrent(
  'on MariaDB, a cycle is not deleted from under a table that the account cannot see',
  async () => {
    const shop = await migration('mariadb', SHOP, WANTED, DAMAGED);
    await createDatabase('mariadb', [
      `CREATE TABLE far (store INT, FOREIGN KEY (store) REFERENCES ${shop.target.name}.store (id))`,
      'INSERT INTO far VALUES (3)',
    ]);
    expect((await shop.repair()).skipped).toHaveLength(3);
    expect((await shop.rows()).store.map(([id]) => id)).toEqual(['1', '2', '3']);
  },
);

test.concurrent('on SQLite, a cycle lands although orphans are waiting for it', async () => {
  const orphans = {
    ...WANTED,
    store: '(1, 1)',
    staff: '(1, 1, NULL)',
    customer: "(1, 'a', 1), (2, 'b', 2), (5, 'e', 2)",
  };
  const shop = await migration('sqlite', SHOP, { ...WANTED, customer: orphans.customer }, orphans);
  expect(await shop.repair()).toMatchObject({ inserted: 3, skipped: [] });
  expect(await shop.rows()).toEqual(shop.wanted);
});

test.concurrent('a preview skips what hangs on a row that is skipped, as the repair does', async () => {
  const { repair } = await migration(
    'sqlite',
    SHOP,
    { ...WANTED, customer: "(1, 'a', 1), (2, 'b', 9), (5, 'e', 1)" },
    DAMAGED,
  );
  const outcome = ({ results }) => results.map(({ result }) => result).sort();
  const preview = await repair({ dryRun: true });
  // Customer 2 has no store, so orders 2 and 4 wait in vain. Order 2 keeps customer 3, and that its store and staff.
  expect(preview.skipped).toHaveLength(7);
  expect(outcome(await repair())).toEqual(outcome(preview));
});

test.concurrent(
  'a row moves between a table and its heir, and a key on a partition orders its table',
  async () => {
    const tables = [
      'CREATE TABLE base (id INT PRIMARY KEY)',
      'CREATE TABLE heir (PRIMARY KEY (id)) INHERITS (base)',
      'CREATE TABLE parts (id INT PRIMARY KEY, base INT) PARTITION BY RANGE (id)',
      'CREATE TABLE leaf PARTITION OF parts (FOREIGN KEY (base) REFERENCES base ON DELETE CASCADE) DEFAULT',
    ];
    const pair = await pairOf(
      [...tables, 'INSERT INTO base VALUES (1)', 'INSERT INTO heir VALUES (1)'],
      [
        ...tables,
        'INSERT INTO base VALUES (2)',
        'INSERT INTO heir VALUES (1), (2)',
        'INSERT INTO parts VALUES (1, 2)',
      ],
      ['postgresql', 'postgresql'],
    );
    const rows = (side) =>
      side.rows(
        'SELECT tableoid::regclass::text, id FROM base UNION SELECT NULL, id FROM parts ORDER BY 1, 2',
      );
    const [damaged, runs] = [await rows(pair.target), []];
    for (const table of ['base', 'heir', 'parts'])
      runs.push(await pair.compare({ table, ownRowsOnly: true }));
    await expectRoundTrip(
      {
        repair: (options) => pair.reconcile(runs, options),
        rows: () => rows(pair.target),
        wanted: await rows(pair.source),
        damaged,
      },
      { inserted: 1, deleted: 3, skipped: [] },
    );
  },
);

describe.concurrent('every refusal comes before the first write', () => {
  const TWO = { first: ['v INT'], last: ['v INT'] };
  const both = (rows: string) => ({ first: rows, last: rows });

  test.each(['postgresql', 'mysql', 'mariadb'] as const)('a missing right on %s', async (engine) => {
    const grants = [`${WRITE} ON first`, 'SELECT, INSERT, UPDATE (v) ON last'];
    const { repair, rows, damaged, target, wanted } = await migration(
      engine,
      TWO,
      both('(1, 1), (2, 2)'),
      both('(1, 0), (3, 3)'),
      [],
      (database) => accountOn(database, ...grants),
    );
    expect((await repair({ dryRun: true })).notices).toMatchObject([{ code: 'WRITE_DENIED' }]);
    await expect(repair()).rejects.toThrow(/"last".*denied DELETE/);
    expect(await rows()).toEqual(damaged);
    // A grant on the columns that are written is enough.
    await target.run('DELETE FROM last WHERE id = 3');
    await repair();
    expect(await rows()).toEqual(wanted);
  });

  test('a mass delete', async () => {
    const damage = { first: '(1, 0)', last: series('sqlite', 150, 'n, n') };
    const { repair, rows, damaged } = await migration('sqlite', TWO, both('(1, 1)'), damage);
    await expect(repair()).rejects.toMatchObject({ code: 'MASS_DELETE_REFUSED' });
    expect(await rows()).toEqual(damaged);
  });

  test.each(sqlEngines)('triggers that %s, or the account, cannot turn off', async (engine) => {
    const trigger =
      {
        postgresql: 'FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()',
        sqlite: 'BEGIN SELECT 1; END',
      }[engine] ?? 'FOR EACH ROW SET NEW.v = NEW.v';
    const account = (target) => (engine === 'postgresql' ? ordinaryAccountOn(target) : target);
    const later = [`CREATE TRIGGER stamp BEFORE UPDATE ON last ${trigger}`];
    const { repair, rows, damaged } = await migration(
      engine,
      TWO,
      both('(1, 1)'),
      both('(1, 0)'),
      later,
      account,
    );
    expect((await repair({ dryRun: true })).notices).toEqual([
      {
        code: 'TRIGGERS_FIRE',
        detail: expect.stringContaining('Each update in "last" fires the trigger "stamp"'),
      },
    ]);
    await expect(repair({ withoutTriggers: true })).rejects.toMatchObject({ code: 'TRIGGERS_NOT_AVOIDABLE' });
    expect(await rows()).toEqual(damaged);
  });

  test.each(['mysql', 'mariadb'] as const)('triggers that a %s account might not see', async (engine) => {
    const { repair } = await migration(engine, TWO, both('(1, 1)'), both('(1, 0)'));
    await expect(repair({ withoutTriggers: true })).rejects.toThrow('needs TRIGGER');
  });
});

describe.concurrent('without triggers', () => {
  const QUIET = { withoutTriggers: true };

  test.each(['mysql', 'mariadb', 'sqlite'] as const)('%s writes tables that have none', async (engine) => {
    const body = engine === 'sqlite' ? 'BEGIN SELECT 1; END' : 'FOR EACH ROW SET NEW.v = NEW.v';
    const [schema, untouched] = [{ ...SHOP, audited: ['v INT'] }, { audited: '(1, 1)' }];
    const tables = await migration(
      engine,
      schema,
      { ...WANTED, ...untouched },
      { ...DAMAGED, ...untouched },
      [`CREATE TRIGGER stamp BEFORE UPDATE ON audited ${body}`],
      async (target) => target,
    );
    await expectRoundTrip(tables, WHOLE, QUIET);
  });

  const FORBID =
    "CREATE FUNCTION forbid() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'Fired'; END $$";
  const triggers = (schema: Schema) => [
    FORBID,
    ...Object.keys(schema).map(
      (name) =>
        `CREATE TRIGGER forbid BEFORE INSERT OR UPDATE OR DELETE ON ${name} EXECUTE FUNCTION forbid()`,
    ),
  ];

  test('a repair and its undo fire none, and whoever shares their backend still does', async () => {
    let pooler;
    const pooled = async (target) => ({ ...target, url: (pooler = await startPgbouncer(target.url, 1)).url });
    const shop = await migration('postgresql', SHOP, WANTED, DAMAGED, triggers(SHOP), pooled);
    const stranger = new pg.Client(pooler.url);
    try {
      await expectRoundTrip(shop, WHOLE, QUIET);
      await stranger.connect();
      await expect(stranger.query('DELETE FROM orders')).rejects.toThrow('Fired');
    } finally {
      await stranger.end();
      await pooler.stop();
    }
  });

  test('no write leaves an orphan, even where a cascade is allowed', async () => {
    const schema = { items: ['code INT UNIQUE, kind INT, own INT', '(own) REFERENCES items (code)'] };
    const { repair, rows, target } = await migration(
      'postgresql',
      schema,
      { items: '(1, 11, 1, NULL), (3, 30, 9, NULL), (4, 40, 9, NULL), (5, 51, 1, 50), (6, 60, 1, 60)' },
      { items: '(1, 10, 1, NULL), (2, 20, 1, NULL), (3, 30, 1, NULL), (5, 50, 1, 50), (7, 70, 1, 70)' },
      [
        'CREATE TABLE kinds (id INT PRIMARY KEY)',
        'CREATE TABLE other_kinds () INHERITS (kinds)',
        'INSERT INTO kinds VALUES (1); INSERT INTO other_kinds VALUES (9)',
        'ALTER TABLE items ADD FOREIGN KEY (kind) REFERENCES kinds',
        'CREATE TABLE parts (code INT REFERENCES items (code) ON UPDATE CASCADE ON DELETE CASCADE)',
        'INSERT INTO parts VALUES (10), (20)',
      ],
      asAdministrator,
    );
    const { skipped, notices } = await repair({ ...QUIET, allowCascade: true });
    expect([skipped, notices]).toEqual([Array(5).fill(expect.stringContaining('foreign key')), []]);
    expect((await rows()).items.map((row) => row.slice(0, 3).join())).toEqual([
      '1,10,1',
      '2,20,1',
      '3,30,1',
      '5,50,1',
      '6,60,1',
    ]);

    for (const [change, why] of [
      ['ALTER TABLE items ADD UNIQUE (own) DEFERRABLE', 'deferrable'],
      [`${triggers(schema).join(';')}; ALTER TABLE items ENABLE ALWAYS TRIGGER forbid`, '"forbid"'],
    ]) {
      await target.run(change);
      await expect(repair(QUIET)).rejects.toThrow(why);
    }
  });
});

describe.concurrent('sequences', () => {
  const TABLES = { same: ['v INT'], grown: ['v INT'], ahead: ['v INT'] };
  const ADVANCES = { advancesSequences: true };
  test.each([
    ['postgresql', (name) => `nextval('${name}_ids')`, ''],
    ['mariadb', (name) => `NEXTVAL(${name}_ids)`, 'NOCACHE'],
  ] as const)('on %s are advanced, never moved back, and left by an undo', async (engine, next, cache) => {
    const later = Object.entries({ same: 1, grown: 9, ahead: 90 }).flatMap(([name, start]) => [
      `CREATE SEQUENCE ${name}_ids START WITH ${start} ${cache}`,
      `ALTER TABLE ${name} ALTER id SET DEFAULT ${next(name)}`,
    ]);
    const wanted = { same: '(5, 1)', grown: '(5, 1), (20, 1)', ahead: '(20, 1)' };
    const { repair, target } = await migration(
      engine,
      TABLES,
      wanted,
      { same: '(5, 1)', grown: '(5, 1)' },
      later,
      asAdministrator,
    );
    const advanced = Array(2).fill({ code: 'SEQUENCE_ADVANCED', column: 'id' });
    expect((await repair({ dryRun: true }, ADVANCES)).notices).toMatchObject(advanced);
    const { notices, undo } = await repair({}, ADVANCES);
    expect(notices).toMatchObject(advanced);
    await undo();
    expect(await target.rows(`SELECT ${Object.keys(TABLES).map(next)}`)).toEqual([['6', '21', '90']]);
  });

  test('that the account may not advance are named, and stop no row', async () => {
    const later = ['ALTER TABLE grown ALTER id ADD GENERATED ALWAYS AS IDENTITY'];
    const { repair } = await migration('postgresql', TABLES, { grown: '(5, 1)' }, {}, later);
    for (const dryRun of [true, false])
      expect(await repair({ dryRun }, ADVANCES)).toMatchObject({
        inserted: 1,
        notices: [{ code: 'SEQUENCE_BEHIND' }],
      });
  });
});
