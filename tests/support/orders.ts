/** Three tables that refer to each other, and a copy of them that no order of whole tables can repair. */
import { createDatabase, type Engine } from './databases';
import { until } from './site';

const tables = (serial: string) => [
  `CREATE TABLE shops (id ${serial} PRIMARY KEY, name varchar(20))`,
  'CREATE TABLE orders (id int PRIMARY KEY, shop_id int NOT NULL, FOREIGN KEY (shop_id) REFERENCES shops (id))',
  'CREATE TABLE items (id int PRIMARY KEY, order_id int NOT NULL, FOREIGN KEY (order_id) REFERENCES orders (id))',
];

export const ORDER_FIXES = { insertedCount: 3, updatedCount: 1, deletedCount: 3, skippedCount: 0 };

export async function createOrders(sourceEngine: Engine = 'mysql', targetEngine: Engine = 'postgresql') {
  const source = await createDatabase(sourceEngine, [
    ...tables('integer'),
    "INSERT INTO shops VALUES (1, 'North'), (2, 'South')",
    'INSERT INTO orders VALUES (1, 1), (2, 2)',
    'INSERT INTO items VALUES (1, 1), (2, 2)',
  ]);
  const target = await createDatabase(targetEngine, [
    ...tables(targetEngine === 'postgresql' ? 'serial' : 'integer'),
    "INSERT INTO shops VALUES (1, 'Nort'), (9, 'Closed')",
    'INSERT INTO orders VALUES (1, 1), (9, 9)',
    'INSERT INTO items VALUES (1, 1), (9, 9)',
  ]);
  const rowsOf = async (database) => {
    const rows = [];
    for (const table of ['shops', 'orders', 'items'])
      rows.push(await database.rows(`SELECT * FROM ${table} ORDER BY id`));
    return rows;
  };
  return {
    source,
    target,
    rows: () => rowsOf(target),
    whole: await rowsOf(source),
    damaged: await rowsOf(target),
  };
}

export const STAMPING = [
  "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.name = 'Stamped'; RETURN NEW; END $$",
  'CREATE TRIGGER on_update BEFORE UPDATE ON shops FOR EACH ROW EXECUTE FUNCTION stamp()',
];

/** The path of an ended suite of the three tables. */
export async function validateOrders(api, pipeline, request = {}) {
  if (!('signoff' in request))
    for (const sourceTable of ['items', 'orders', 'shops']) await api.addEntity(pipeline, { sourceTable });
  const path = `/api/suites/${(await api.ok('POST', `/api/pipelines/${pipeline.id}/suites`, request)).id}`;
  await until('the suite', async () => (await api.ok('GET', path)).verdict);
  return path;
}
