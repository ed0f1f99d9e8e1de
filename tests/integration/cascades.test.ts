import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { accountOn, ordinaryAccountOn, WRITE } from '../support/accounts';
import { createDatabase, dropDatabases, type Engine, sqlEngines } from '../support/databases';
import { MENDED, Pair, scriptOf } from '../support/engine';

let source;

const COLUMNS = 'id INT PRIMARY KEY, code INT UNIQUE, v INT';
/** Against the source, row 1 needs a new code, row 2 a new v, rows 3 and 4 a delete, and row 5 is missing. */
const ROWS = '(1, 10, 1), (2, 20, 0), (3, 30, 3), (4, 40, 4)';
const ITEMS = [`CREATE TABLE items (${COLUMNS})`, `INSERT INTO items VALUES ${ROWS}`];
const WHOLE = [`CREATE TABLE whole (${COLUMNS})`, `INSERT INTO whole VALUES ${ROWS}`];
const [UPDATE, DELETE, DELETES] = [
  ['ROW_MISMATCH 1 code'],
  ['MISSING_IN_SOURCE 3'],
  ['MISSING_IN_SOURCE 3', 'MISSING_IN_SOURCE 4'],
];

beforeAll(async () => {
  source = await createDatabase('sqlite', [
    ITEMS[0],
    'INSERT INTO items VALUES (1, 11, 1), (2, 20, 2), (5, 50, 5)',
  ]);
});
afterAll(dropDatabases);

const parts = (key: string, value: number, name = 'parts') => [
  `CREATE TABLE ${name} (item INT, FOREIGN KEY (item) REFERENCES ${key})`,
  `INSERT INTO ${name} VALUES (${value})`,
];
const pairOn = (target) => new Pair(source, target, { key: ['id'] });

/** The preview, the script and the write each hold back just these differences, which allowCascade then fixes. */
async function expectHeldBack(target, left: string[], child?: string) {
  const pair = pairOn(target);
  const children = () => child && target.rows(`SELECT * FROM ${child}`);
  const [run, before] = [await pair.compare(), await children()];
  const skipped = left.map(() => expect.stringContaining('allowCascade'));
  expect((await pair.reconcile(run, { dryRun: true })).skipped).toEqual(skipped);
  expect((await scriptOf(run)).leftOut.map(({ reason }) => reason)).toEqual(skipped);
  expect(await pair.mend()).toEqual({ skipped, left });
  expect(await children()).toEqual(before);
  expect(await pair.mend({}, { allowCascade: true })).toEqual(MENDED);
}

describe.each(sqlEngines)('on %s', (engine: Engine) => {
  const rules = ['SET NULL', ...(engine.startsWith('m') ? [] : ['SET DEFAULT'])];
  test.each(rules)('an update that fires ON UPDATE %s needs allowCascade', async (rule) => {
    const target = await createDatabase(engine, [
      ...ITEMS,
      ...parts(`items (code) ON UPDATE ${rule}`, 10),
      'INSERT INTO parts VALUES (20)',
    ]);
    await expectHeldBack(target, UPDATE, 'parts');
  });

  const chain = (rule: string) => [
    ...ITEMS,
    'CREATE TABLE links (code INT UNIQUE, FOREIGN KEY (code) REFERENCES items (code) ON UPDATE CASCADE)',
    'INSERT INTO links VALUES (10)',
    ...parts(`links (code) ON UPDATE ${rule}`, 10),
  ];
  const accountsOn = async (target) => (engine === 'sqlite' ? target : ordinaryAccountOn(target));

  test('rows that only follow an update need no consent, and follow it back', async () => {
    const pair = pairOn(await accountsOn(await createDatabase(engine, chain('CASCADE'))));
    const run = await pair.compare();
    const { leftOut, statements } = await scriptOf(run);
    expect([leftOut, statements.filter((sql) => /^UPDATE.*links/.test(sql))]).toEqual([[], []]);
    const { skipped, notices, undo } = await pair.reconcile(run);
    expect([skipped, notices, await pair.target.value('SELECT item FROM parts')]).toEqual([[], [], '11']);
    await undo();
    expect(await pair.target.value('SELECT item FROM parts')).toBe('10');
  });

  test('unless they set off SET NULL further down', async () => {
    await expectHeldBack(await accountsOn(await createDatabase(engine, chain('SET NULL'))), UPDATE, 'parts');
  });

  test('which their undo needs consent for too', async () => {
    const target = await createDatabase(engine, chain('SET NULL'));
    const pair = pairOn(target);
    const { undo } = await pair.reconcile(await pair.compare(), { allowCascade: true });
    await target.run('UPDATE parts SET item = 11');
    expect((await undo(undefined, { allowCascade: false })).skipped).toEqual([
      expect.stringContaining('allowCascade'),
    ]);
    expect(await undo()).toMatchObject({ restored: 1, skipped: [] });
  });

  test('or follow it to NULL, from where nothing brings them back', async () => {
    const cleared = await createDatabase('sqlite', [...ITEMS, 'UPDATE items SET code = NULL WHERE id = 1']);
    const pair = new Pair(cleared, await createDatabase(engine, chain('CASCADE')));
    expect(await pair.mend()).toEqual({ skipped: [expect.stringContaining('"links"')], left: UPDATE });
  });

  test('undo keeps an update whose reversal would clear a reference', async () => {
    const target = await createDatabase(engine, [...ITEMS, ...parts('items (code) ON UPDATE SET NULL', 20)]);
    const pair = pairOn(target);
    const { undo } = await pair.reconcile(await pair.compare(), { allowCascade: true });
    await target.run('INSERT INTO parts VALUES (11)');
    expect(await undo()).toMatchObject({ restored: 4, skipped: [expect.stringMatching(/^1: .*"parts"/)] });
  });
});

test("a child that matches only in its parent's collation is found", async () => {
  const table = 'CREATE TABLE items (id TEXT COLLATE NOCASE PRIMARY KEY NOT NULL)';
  const pair = new Pair(
    await createDatabase('sqlite', [table]),
    await createDatabase('sqlite', [
      table,
      'CREATE TABLE parts (item TEXT REFERENCES items ON DELETE CASCADE)',
      "INSERT INTO items VALUES ('oak')",
      "INSERT INTO parts VALUES ('OAK')",
    ]),
  );
  expect((await pair.mend()).skipped).toEqual([expect.stringContaining('"parts"')]);
});

describe.each(['postgresql', 'mysql', 'mariadb'] as const)('an account on %s', (engine) => {
  const CASCADE = 'items (id) ON DELETE CASCADE';

  test('with grants on its whole database deletes what nothing refers to', async () => {
    const target = await createDatabase(engine, [...ITEMS, ...parts(CASCADE, 3)]);
    await expectHeldBack(await ordinaryAccountOn(target), DELETE, 'parts');
  });

  test.each([[[]], [['INSERT ON parts']]])(
    'with %j on the child cannot rule a cascade out',
    async (grants) => {
      const target = await createDatabase(engine, [...ITEMS, ...parts(CASCADE, 3)]);
      await expectHeldBack(await accountOn(target, `${WRITE} ON items`, ...grants), DELETES, 'parts');
    },
  );

  test('that cannot see the child undoes an insert only with allowCascade', async () => {
    const target = await createDatabase(engine, [
      ITEMS[0],
      'INSERT INTO items VALUES (1, 11, 1), (2, 20, 2)',
      ...parts(CASCADE, 1),
    ]);
    const pair = pairOn(await accountOn(target, `${WRITE} ON items`));
    const { undo } = await pair.reconcile(await pair.compare());
    await target.run('INSERT INTO parts VALUES (5)');
    expect(await undo()).toMatchObject({ restored: 0, skipped: [expect.stringContaining('allowCascade')] });
    expect(await target.value('SELECT COUNT(*) FROM parts')).toBe('2');
    expect(await undo(undefined, { allowCascade: true })).toMatchObject({ restored: 1 });
  });

  async function withFarChild(key: string, value: number, statements = ITEMS) {
    const target = await createDatabase(engine, statements);
    if (engine === 'postgresql') await target.run('CREATE SCHEMA far', ...parts(key, value, 'far.parts'));
    else await createDatabase(engine, parts(`${target.name}.${key}`, value));
    return ordinaryAccountOn(target);
  }

  test('does not overlook a child in another schema, beside one that it sees', async () => {
    await expectHeldBack(await withFarChild(CASCADE, 3, [...ITEMS, ...parts(CASCADE, 1)]), DELETES);
    await expectHeldBack(await withFarChild('items (code) ON UPDATE SET NULL', 10), UPDATE);
    expect(await pairOn(await withFarChild('items (id)', 1)).mend()).toEqual(MENDED);
  });

  test('nor one beneath a view', async () => {
    const view = [...WHOLE, 'CREATE VIEW items AS SELECT * FROM whole'];
    const { left } = await pairOn(await withFarChild('whole (code) ON UPDATE SET NULL', 10, view)).mend();
    expect(left).toEqual(expect.arrayContaining(UPDATE));
  });

  test('lets a child that it cannot read follow an update, where the server names the rule', async () => {
    const target = await createDatabase(engine, [...ITEMS, ...parts('items (code) ON UPDATE CASCADE', 10)]);
    const account = await accountOn(target, `${WRITE} ON items`);
    if (engine === 'mariadb') {
      expect((await pairOn(account).mend()).skipped).toEqual([expect.stringContaining('GRANT PROCESS')]);
      await target.run(`GRANT PROCESS ON *.* TO ${account.user}`);
    }
    expect(await pairOn(account).mend()).toEqual(MENDED);
  });

  test('with a grant on one table needs no more where no key points at it', async () => {
    const account = await accountOn(await createDatabase(engine, ITEMS), `${WRITE} ON items`);
    expect(await pairOn(account).mend()).toEqual(MENDED);
  });

  test('deletes through views that show whole rows, and sees the cascades beneath them', async () => {
    const target = await createDatabase(engine, [
      ...WHOLE,
      ...parts('whole (id) ON DELETE CASCADE', 3),
      ...parts('whole (code) ON UPDATE SET NULL', 10, 'labels'),
      'CREATE VIEW inner_view AS SELECT w.v, w.id AS n, code FROM whole w WHERE id > 0',
      'CREATE VIEW items AS SELECT n AS id, code, v FROM inner_view',
    ]);
    await expectHeldBack(target, [...UPDATE, ...DELETE], 'parts');
  });

  test('needs allowCascade to delete, but not to update, through a view that leaves a column out', async () => {
    const target = await createDatabase(engine, [
      ...WHOLE,
      'ALTER TABLE whole ADD own INT',
      'CREATE VIEW items AS SELECT id, code, v FROM whole',
    ]);
    await expectHeldBack(await ordinaryAccountOn(target), DELETES);
  });
});

describe('on PostgreSQL', () => {
  const create = (...statements: string[]) => createDatabase('postgresql', statements);
  const PARTED = [
    'CREATE TABLE items (id INT, code INT, v INT) PARTITION BY RANGE (code)',
    'CREATE TABLE low PARTITION OF items (UNIQUE (id)) FOR VALUES FROM (0) TO (11)',
    'CREATE TABLE high PARTITION OF items DEFAULT PARTITION BY RANGE (id)',
    'CREATE TABLE leaf PARTITION OF high (UNIQUE (id)) DEFAULT',
    `INSERT INTO items VALUES ${ROWS}`,
  ];

  test('a key that points at a leaf partition guards a delete', async () => {
    await expectHeldBack(
      await create(...PARTED, ...parts('leaf (id) ON DELETE SET NULL', 3)),
      DELETE,
      'parts',
    );
  });

  test('and an update that moves a row out of that partition', async () => {
    await expectHeldBack(await create(...PARTED, ...parts('low (id) ON DELETE CASCADE', 1)), UPDATE, 'parts');
  });

  test('a partitioned child is read through its parent', async () => {
    const target = await create(
      ...ITEMS,
      'CREATE TABLE parts (item INT REFERENCES items ON DELETE CASCADE) PARTITION BY RANGE (item)',
      'CREATE TABLE all_parts PARTITION OF parts DEFAULT',
      'INSERT INTO parts VALUES (3)',
    );
    await expectHeldBack(await accountOn(target, `${WRITE} ON items`, 'SELECT ON parts'), DELETE, 'parts');
  });

  test("a child's rows behind a policy cannot be ruled out", async () => {
    const target = await create(
      ...ITEMS,
      ...parts('items (id) ON DELETE CASCADE', 3),
      'ALTER TABLE parts ENABLE ROW LEVEL SECURITY',
    );
    await expectHeldBack(await ordinaryAccountOn(target), DELETES, 'parts');
  });

  test("a parent table's own rows are deleted, and those of a table that inherits are not", async () => {
    const target = await create(
      ...ITEMS,
      'DELETE FROM items WHERE id = 3',
      'CREATE TABLE heir (own INT) INHERITS (items)',
      'INSERT INTO heir VALUES (3, 30, 3, 7)',
    );
    await expectHeldBack(target, DELETE, 'heir');
  });

  test('a view whose rule does the deleting is not taken at its word', async () => {
    const target = await create(
      ...WHOLE,
      'CREATE VIEW items AS SELECT * FROM whole',
      'CREATE RULE own_way AS ON DELETE TO items DO INSTEAD DELETE FROM whole WHERE id = OLD.id',
    );
    await expectHeldBack(target, [...UPDATE, 'ROW_MISMATCH 2 v', ...DELETES]);
  });
});

test('on MySQL, a swap parks no value on NULL while a child that the account cannot see follows it', async () => {
  const swapped = [...ITEMS, 'UPDATE items SET code = -code', 'UPDATE items SET code = 50 + code'];
  const target = await createDatabase('mysql', [...ITEMS, ...parts('items (code) ON UPDATE CASCADE', 10)]);
  await target.run('INSERT INTO parts VALUES (20), (30), (40)');
  const pair = new Pair(
    await createDatabase('sqlite', swapped),
    await accountOn(target, `${WRITE} ON items`),
  );
  const { statements } = await scriptOf(await pair.compare());
  expect([statements.length > 6, statements.filter((sql) => sql.includes('= NULL'))]).toEqual([true, []]);
  expect(await pair.mend()).toEqual(MENDED);
  expect((await target.rows('SELECT item FROM parts ORDER BY 1')).flat()).toEqual(['10', '20', '30', '40']);
});

test.each([
  ['a sequence', ['CREATE SEQUENCE ids', ...ITEMS, 'ALTER TABLE items ALTER id SET DEFAULT NEXTVAL(ids)']],
  ['a history', [...ITEMS, 'ALTER TABLE items ADD SYSTEM VERSIONING']],
  ['a trigger', [...ITEMS, 'CREATE TRIGGER noted BEFORE DELETE ON items FOR EACH ROW SET @gone = OLD.id']],
])('on MariaDB, %s is not taken for a child that the account cannot see', async (_, statements) => {
  const account = await ordinaryAccountOn(await createDatabase('mariadb', statements));
  expect(await pairOn(account).mend()).toEqual(MENDED);
});

test('on MariaDB, rows do not follow a value that is not unique', async () => {
  const target = await createDatabase('mariadb', [
    'CREATE TABLE items (id INT PRIMARY KEY, code INT, v INT, KEY (code))',
    ITEMS[1],
    ...parts('items (code) ON UPDATE CASCADE', 10),
  ]);
  await expectHeldBack(target, UPDATE, 'parts');
});

test.each([
  ['mysql', 'MyISAM'],
  ['mysql', 'MEMORY'],
  ['mariadb', 'MyISAM'],
  ['mariadb', 'Aria'],
] as const)(
  'on %s, a view of a view over a %s table is not written to, nor undone',
  async (engine, storage) => {
    const target = await createDatabase(engine, [
      ...WHOLE,
      'CREATE VIEW inner_view AS SELECT * FROM whole',
      'CREATE VIEW items AS SELECT * FROM inner_view',
    ]);
    const pair = pairOn(await accountOn(target, `${WRITE} ON items`));
    const run = await pair.compare();
    const { inserted, undo } = await pair.reconcile(run);
    await target.run(`ALTER TABLE whole ENGINE = ${storage}`);
    const before = await target.rows('SELECT * FROM whole ORDER BY id');
    await expect(pair.reconcile(run, { allowCascade: true })).rejects.toThrow('could not be rolled back');
    await expect(undo(undefined, { allowCascade: true })).rejects.toThrow('could not be rolled back');
    expect([inserted, await target.rows('SELECT * FROM whole ORDER BY id')]).toEqual([1, before]);
  },
);
