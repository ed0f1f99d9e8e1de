import fc from 'fast-check';
import {
  Binary,
  BSON,
  BSONRegExp,
  Decimal128,
  Double,
  Long,
  MinKey,
  ObjectId,
  Timestamp,
  UUID,
} from 'mongodb';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { dateAt } from '@/lib/connectors/mongodb/elements';
import { parseUrl } from '@/lib/connectors/url';
import { withSession } from '@/lib/engine/databases';
import { freePort } from '../../scripts/servers/scratch';
import { startStandaloneMongodb } from '../../scripts/servers/mongodb';
import { createCollections, dropCollections } from '../support/collections';
import { createDatabase, dropDatabases } from '../support/databases';
import { MENDED, Pair } from '../support/engine';
import { until } from '../support/site';

const oid = (n) => new ObjectId(String(n).padStart(24, '0'));
const decimal = (text) => Decimal128.fromString(text);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const UID = '0b6e1f6c-3a54-4c7e-9d0a-1c2b3d4e5f60';
const BINARY_TOO = { skipByteArrayColumns: false };

/** `mongo` is on a standalone server with no accounts, and `second` in a replica set. */
let standalone, sql, mongo, second;
let tables = 0;

beforeAll(async () => {
  standalone = await startStandaloneMongodb();
  [sql, mongo, second] = await Promise.all([
    createDatabase('postgresql'),
    createCollections({}, standalone.url),
    createCollections(),
  ]);
});
afterAll(() => Promise.all([dropDatabases(), dropCollections().finally(() => standalone?.stop())]));

/** A table and a collection of one name. `into` compares the table with the collection, and `back` the reverse. */
async function both(columns, rows, documents, settings = {}, request = {}) {
  const table = `t${++tables}`;
  await sql.run(`CREATE TABLE ${table} (${columns})`, ...(rows ? [`INSERT INTO ${table} ${rows}`] : []));
  const collection = await mongo.add(table, documents, settings);
  return {
    table,
    collection,
    into: new Pair(sql, mongo, { table, ...request }),
    back: new Pair(mongo, sql, { table, ...request }),
  };
}

async function twoCollections(source, target, request = {}) {
  const table = `c${++tables}`;
  await Promise.all([mongo.add(table, source), second.add(table, target)]);
  return { table, pair: new Pair(mongo, second, { table, ...request }) };
}

describe('a table against a collection', () => {
  it('fills an empty collection with fitting types and nested paths, and the other way round', async () => {
    const { table, into, back } = await both(
      `id bigint PRIMARY KEY, n int, price numeric(30,4), ratio float8, paid bool, name text, city text, at timestamptz,
       wall timestamp, day date, uid uuid, data bytea, extra jsonb, tags text[], clock time`,
      `VALUES (9007199254740993, 7, 12345678901234567890.1230, 0.1, true, '42', 'Łódź', '2024-03-01 10:00:00.123+02',
        '0044-03-15 12:00 BC', '280000-01-01', '${UID}', '\\x00ff', '{"a": [1, 2.5, 9007199254740993], "b.c": null}', '{x,y}', '10:30'),
       (1, NULL, 'NaN', '-Infinity', false, '', NULL, NULL, NULL, NULL, NULL, NULL, '5', '{}', NULL)`,
      [],
      {},
      { options: { ...BINARY_TOO, comparisonProfile: 'STRICT' } },
    );
    expect(await into.mend({ columnMapping: { city: 'address.city' } })).toEqual(MENDED);
    expect((await mongo.typed(table))[1]).toMatchObject({
      _id: { $numberLong: '9007199254740993' },
      n: { $numberInt: '7' },
      price: { $numberDecimal: '12345678901234567890.1230' },
      ratio: { $numberDouble: '0.1' },
      paid: true,
      name: '42',
      address: { city: 'Łódź' },
      at: { $date: { $numberLong: String(Date.parse('2024-03-01T08:00:00.123Z')) } },
      uid: { $binary: { subType: '04' } },
      data: { $binary: { base64: 'AP8=', subType: '00' } },
      extra: {
        a: [{ $numberInt: '1' }, { $numberDouble: '2.5' }, { $numberLong: '9007199254740993' }],
        'b.c': null,
      },
      tags: ['x', 'y'],
      clock: '10:30:00',
    });

    const rows = await sql.rows(`SELECT * FROM ${table} ORDER BY id`);
    await sql.run(`DELETE FROM ${table}`);
    expect(await back.mend({ columnMapping: { 'address.city': 'city' } })).toEqual(MENDED);
    expect(await sql.rows(`SELECT * FROM ${table} ORDER BY id`)).toEqual(rows);
  });

  it('keeps id beside a generated _id, and undoes to the very same bytes', async () => {
    const unmapped = [
      ['9', new Double(1)],
      ['2', Long.fromInt(1)],
      ['far', dateAt(9_000_000_000_000_000n)],
      [
        'odd',
        {
          'a.b': decimal('1.00'),
          $c: [new MinKey(), new BSONRegExp('a', 'x'), new Timestamp({ t: 1, i: 2 })],
        },
      ],
      ['old', new Binary(Buffer.alloc(16), 3)],
    ];
    const document = (n, ...fields) => new Map([['_id', oid(n)], ['id', n], ...fields, ...unmapped]);
    const { table, into, back } = await both(
      'id int PRIMARY KEY, full_name text, note text',
      "VALUES (1, 'a', 'x'), (2, 'b', 'y'), (3, 'c', NULL), (4, 'd', NULL), (5, 'e', NULL), (7, 'g', NULL)",
      [
        document(1, ['fullName', 'a']),
        document(2, ['note', null], ['fullName', 'B']),
        document(3, ['fullName', 'c']),
        document(4, ['fullName', 'd'], ['note', null]),
        document(6, ['fullName', 'f']),
        document(7, ['fullName', 'g'], ['note', 'z']),
      ],
    );
    const before = await mongo.bytes(table);
    const run = await into.compare();
    expect(run.brief).toEqual([
      'ROW_MISMATCH 1 note',
      'ROW_MISMATCH 2 full_name,note',
      'MISSING_IN_TARGET 5',
      'MISSING_IN_SOURCE 6',
      'ROW_MISMATCH 7 note',
    ]);
    const preview = await into.reconcile(run, { dryRun: true });
    expect(preview.sql).toContain(`db.getCollection("${table}").updateOne({"id": 1}, {$set: {"note": "x"}})`);
    expect(await mongo.bytes(table)).toEqual(before);

    const fixed = await into.reconcile(run);
    expect(fixed).toMatchObject({ inserted: 1, updated: 3, deleted: 1, skipped: [] });
    expect((await into.compare()).brief).toEqual([]);
    expect(await mongo.typed(table, { id: 5 })).toEqual([
      { _id: { $oid: expect.any(String) }, id: { $numberInt: '5' }, fullName: 'e', note: null },
    ]);
    const reverse = await back.compare({ columns: ['_id', 'fullName', 'note'] });
    expect([reverse.brief, reverse.scope.uncomparedColumns]).toEqual([[], expect.arrayContaining(['_id'])]);

    expect(await fixed.undo()).toMatchObject({ restored: 5, skipped: [], notices: [] });
    expect(await mongo.bytes(table)).toEqual(before);
  });

  it('takes numbers of any type as one, and nothing else for them', async () => {
    const same = { n: 42, price: 0.1, paid: true, at: new Date(0), name: '42' };
    const changes = [
      { n: Long.fromInt(42), price: decimal('0.100') },
      { n: new Double(42) },
      { n: decimal('4.20E+1') },
      { n: '42' },
      { n: 42.4 },
      { price: '0.1' },
      { paid: 1 },
      { at: '1970-01-01T00:00:00Z' },
      { name: 42 },
      { n: [42] },
    ];
    const { into, back } = await both(
      'id int PRIMARY KEY, n int, price numeric, paid bool, at timestamptz, name text',
      "SELECT n, 42, 0.1, true, 'epoch', '42' FROM generate_series(1, 10) n",
      changes.map((change, index) => ({ _id: index + 1, ...same, ...change })),
    );
    const expected = ['4 n', '5 n', '6 price', '7 paid', '8 at', '9 name', '10 n'].map(
      (line) => `ROW_MISMATCH ${line}`,
    );
    expect((await back.compare()).brief).toEqual(expected);
    const run = await into.compare();
    expect(run.brief).toEqual(expected);
    expect(run.differences[0].columnDiffs[0].targetValue).toEqual({ type: 'Text', value: '42' });
    expect(await into.mend()).toEqual(MENDED);
  });

  it('reports a field of mixed types, and writes a value in the type of the one that it replaces', async () => {
    const hex = (n) => oid(n).toHexString();
    const { table, into } = await both(
      'id int PRIMARY KEY, n int, ref text',
      `VALUES (1, 5, '${hex(5)}'), (2, 6, '${hex(6)}'), (3, 7, '${hex(7)}')`,
      [
        { _id: 1, n: 1, ref: oid(1) },
        { _id: 2, n: Long.fromInt(2), ref: hex(2) },
        { _id: 3, n: 0.5, ref: hex(7) },
      ],
    );
    const run = await into.compare();
    expect([run.notice('MIXED_TYPES', 'ref'), run.notice('MIXED_TYPES', 'n')]).toEqual([
      'On the target, this field holds values of different types: objectId | string.',
      undefined,
    ]);
    expect(await into.mend()).toEqual(MENDED);
    expect(await mongo.typed(table)).toMatchObject([
      { n: { $numberInt: '5' }, ref: { $oid: hex(5) } },
      { n: { $numberLong: '6' }, ref: hex(6) },
      { n: { $numberInt: '7' }, ref: hex(7) },
    ]);
  });

  it('keeps the types within JSON that it writes, and the spelling of timestamps kept as strings', async () => {
    const line = (qty) => ({
      qty,
      at: new Date(5),
      ref: oid(1),
      big: Long.fromInt(1),
      price: decimal('1.50'),
      raw: { $oid: oid(2).toHexString() },
    });
    const json = JSON.stringify({ ...BSON.EJSON.serialize(line(2)), price: 1.5 });
    const lookalikes = { a: { $numberLong: '5' }, b: { $date: '1970-01-01' }, c: { $oid: 5 } };
    const { table, into } = await both(
      'id int PRIMARY KEY, lines jsonb, at timestamptz',
      `VALUES (1, '[${json}, ${json}]', '2024-01-02 10:00Z'), (2, '[{"$date": "1970-01-01T00:00:00.005Z"}]', NULL),
       (3, '${JSON.stringify(lookalikes)}', '2024-01-03 10:00:00.1234Z')`,
      [{ _id: 1, lines: [line(1)], at: '2024-01-01T10:00:00.000Z' }],
    );
    expect(await into.mend()).toEqual(MENDED);
    expect(await mongo.bytes(table)).toEqual(
      [
        { _id: 1, lines: [line(2), line(2)], at: '2024-01-02T10:00:00.000Z' },
        { _id: 2, lines: [new Date(5)], at: null },
        { _id: 3, lines: lookalikes, at: '2024-01-03T10:00:00.1234Z' },
      ].map((document) => Buffer.from(BSON.serialize(document)).toString('hex')),
    );
  });

  it('keeps the booleans of a field that has a number among them, against a BOOLEAN of MariaDB', async () => {
    const source = await createDatabase('mariadb', [
      'CREATE TABLE flags (id int PRIMARY KEY, paid boolean)',
      'INSERT INTO flags VALUES (1, true), (2, false), (3, true)',
    ]);
    await mongo.add(
      'flags',
      [true, false, 0].map((paid, at) => ({ _id: at + 1, paid })),
    );
    const pair = new Pair(source, mongo, { table: 'flags' });
    expect((await pair.compare()).brief).toEqual(['ROW_MISMATCH 3 paid']);
    expect(await pair.mend()).toEqual(MENDED);
    expect((await mongo.typed('flags')).map(({ paid }) => paid)).toEqual([true, false, true]);
  });

  it('says how to pair a key that the collection keeps in _id', async () => {
    const { into, back } = await both('order_id int PRIMARY KEY', 'VALUES (1)', [{ _id: 1 }]);
    await expect(into.compare()).rejects.toThrow(/no document with the key field "order_id".*"_id"/);
    await expect(back.compare()).rejects.toThrow(/pairs with the target's key \("order_id"\).*"_id"/);
    const run = await into.compare({ columnMapping: { order_id: '_id' }, options: { strategy: 'DIGEST' } });
    expect([run.brief, run.notice('DIGEST_NOT_USED')]).toEqual([[], expect.stringContaining('MongoDB')]);
  });

  it('matches integer keys with ids that are all strings, and text keys with ids that are all integers', async () => {
    const strings = await both('id int PRIMARY KEY', 'VALUES (7), (9), (10)', [
      { _id: '10' },
      { _id: '9' },
      { _id: '007' },
    ]);
    expect((await strings.into.compare()).brief).toEqual(['MISSING_IN_SOURCE 007', 'MISSING_IN_TARGET 7']);
    expect(await strings.into.mend()).toEqual(MENDED);
    const numbers = await both('id text PRIMARY KEY', "VALUES ('9'), ('10')", [
      { _id: 9 },
      { _id: 10 },
      { _id: 11 },
    ]);
    expect((await numbers.back.compare()).brief).toEqual(['MISSING_IN_TARGET 11']);
    expect(await numbers.back.mend()).toEqual(MENDED);
  });

  it('forgives rounding to cents, but not to a whole number or a float', async () => {
    const { back } = await both(
      'id int PRIMARY KEY, cents numeric(9,2), whole int, hits real, price real',
      'VALUES (1, 100, 20, 16777217, 1234567.89)',
      [{ _id: 1, cents: 99.995, whole: 19.99, hits: Long.fromInt(16777217), price: decimal('1234567.89') }],
    );
    expect(await back.compare()).toMatchObject({
      brief: ['ROW_MISMATCH 1 whole,hits,price'],
      scope: { toleratedValues: 1 },
    });
  });

  it('matches no key of another type', async () => {
    const ids = [
      true,
      '2',
      new Double(3),
      decimal('4.0'),
      Long.fromString('9007199254740992'),
      oid(6),
      { a: 1 },
      new Date(8),
      0.1,
    ];
    const { table, into } = await both(
      'id bigint PRIMARY KEY',
      'VALUES (1), (2), (3), (4), (9007199254740993)',
      ids.map((_id) => ({ _id })),
    );
    const before = await mongo.bytes(table);
    const fixed = await into.reconcile(await into.compare());
    expect(fixed).toMatchObject({ inserted: 3, deleted: 7, skipped: [] });
    expect((await into.compare()).brief).toEqual([]);
    await fixed.undo();
    expect(await mongo.bytes(table)).toEqual(before);
  });

  it.each([
    ['ObjectIds', 'text', "lpad(n::text, 24, '0')", oid],
    ['dates', 'timestamptz', "'epoch'::timestamptz + n * interval '1 ms'", (n) => new Date(n)],
    ['UUIDs', 'uuid', "lpad(n::text, 32, '0')::uuid", (n) => new UUID(String(n).padStart(32, '0'))],
    [
      'text in a collation',
      'text COLLATE "C"',
      "(ARRAY['a','B','é','😀','ﬃ'])[n % 5 + 1] || n",
      (n) => ['a', 'B', 'é', '😀', 'ﬃ'][n % 5] + n,
    ],
  ])('orders, seeks and writes keys that are %s', async (_, type, key, idOf) => {
    const { table, into, back } = await both(
      `id ${type} PRIMARY KEY, v int`,
      `SELECT ${key}, n FROM generate_series(2, 90) n`,
      times(89, (n) => ({ _id: idOf(n), v: n === 50 ? 0 : n })),
      { collation: { locale: 'en', strength: 1 } },
      { options: { fetchSize: 1 } },
    );
    expect((await back.compare()).totalDifferences).toBe(3);
    expect(await into.mend()).toEqual(MENDED);
    expect(await mongo.db.collection(table).countDocuments({ _id: idOf(90), v: 90 })).toBe(1);
  });

  it('reads a composite key of dotted paths in ranges, with its NULLs and repeats', async () => {
    const { into } = await both(
      'shop int, line int, v int, PRIMARY KEY (shop, line)',
      'SELECT n / 7, n % 7, n FROM generate_series(1, 100) n',
      [
        ...times(100, (n) => ({ k: { shop: Math.floor(n / 7), line: n % 7 }, v: n === 60 ? 0 : n })),
        { k: { shop: 1 } },
        { k: { shop: 2, line: 1 }, v: 15 },
      ],
      { indexes: [[{ 'k.shop': 1, 'k.line': 1 }]] },
      {
        columnMapping: { shop: 'k.shop', line: 'k.line' },
        options: { fetchSize: 1, nullKeyMode: 'NULLS_FIRST' },
      },
    );
    const run = await into.compare();
    expect(run.brief).toEqual(['NULL_KEY 1/NULL', 'DUPLICATE_KEY 2/1', 'ROW_MISMATCH 8/4 v']);
    expect([run.targetRowsScanned, run.notice('READER_WARNING')]).toEqual([102, undefined]);
  });

  it('writes by a composite key, and leaves alone the other pairings of its parts', async () => {
    const { into } = await both(
      'shop int, line int, v int, PRIMARY KEY (shop, line)',
      'SELECT n / 3, n % 3, n FROM generate_series(0, 8) n',
      [0, 1, 2, 3, 4, 5, 6, 9].map((n) => ({ shop: Math.floor(n / 3), line: n % 3, v: n % 2 ? -1 : n })),
    );
    expect(await into.reconcile(await into.compare())).toMatchObject({ inserted: 2, updated: 3, deleted: 1 });
    expect((await into.compare()).brief).toEqual([]);
  });

  it('finds a field, a type and a shape that one document in thousands has', async () => {
    const rare = {
      1500: { hidden: 1 },
      1600: { a: { b: 1, deep: 1 } },
      1700: { a: 'flat' },
      1800: { _id: '1800' },
    };
    const { back } = await both(
      'id int PRIMARY KEY, "a.b" int',
      'SELECT n, CASE WHEN n <> 1700 THEN 1 END FROM generate_series(1, 2000) n',
      times(2000, (n) => ({ _id: n, a: { b: 1 }, ...rare[n] })),
    );
    expect((await back.compare()).brief).toEqual([
      'SCHEMA_MISMATCH a.deep',
      'SCHEMA_MISMATCH hidden',
      'ROW_MISMATCH 1700 a.b',
      'MISSING_IN_SOURCE 1800',
      'MISSING_IN_TARGET 1800',
    ]);
  });

  it('takes a filter for WHERE, outside of which it touches nothing', async () => {
    const { into } = await both(
      'id int PRIMARY KEY, v int',
      'VALUES (1, 1), (2, 2), (3, 3)',
      times(3, (n) => ({ _id: n, v: 0, big: Long.fromString(`900719925474099${n}`), at: new Date(n) })),
    );
    const filter =
      '{"big": {"$lt": 9007199254740993}, "at": {"$gte": {"$date": "1970-01-01T00:00:00.002Z"}}}';
    expect(
      await into.mend({ queryOptions: { whereConditionSource: 'id > 1', whereConditionTarget: filter } }),
    ).toEqual({
      skipped: [expect.stringContaining("outside the run's target WHERE")],
      left: ['MISSING_IN_TARGET 3'],
    });
    await expect(into.compare({ queryOptions: { orderByTarget: 'v' } })).rejects.toThrow(/needs SQL/);
  });

  it('keeps a filter away from masked fields', async () => {
    const { table, into } = await both('id int PRIMARY KEY', 'VALUES (1)', [
      { _id: 1, cards: [{ number: '4' }], v: 1 },
    ]);
    const target = {
      deniedTables: [],
      allowedFunctions: [],
      maskedColumns: [{ table, column: 'cards.number' }],
    };
    const filtered = (filter) =>
      into.compare({
        restrictions: { source: null, target },
        queryOptions: { whereConditionTarget: JSON.stringify(filter) },
      });
    expect((await filtered({ v: 1 })).brief).toEqual([]);
    for (const filter of [
      { $or: [{ 'cards.0.number': '4' }] },
      { cards: { $elemMatch: { number: '4' } } },
      { $expr: '$cards' },
    ])
      await expect(filtered(filter)).rejects.toMatchObject({ code: 'PermissionDenied' });
  });
});

describe('writing without transactions', () => {
  it('skips what a unique index, the validator or a type refuses, and swaps unique values', async () => {
    const { table, into } = await both(
      'id int PRIMARY KEY, code text, n numeric, city text',
      `VALUES (1, 'b', 1, NULL), (2, 'a', 1, NULL), (3, 'c', -1, NULL), (4, 'b', 1, NULL), (5, 'e', 1.${'1'.repeat(40)}, NULL),
       (6, 'f', NULL, NULL), (7, 'g', 1, 'Oslo')`,
      [
        { _id: 1, code: 'a', n: 1 },
        { _id: 2, code: 'b', n: 1 },
        { _id: 7, code: 'g', n: 1, address: 'Main Street' },
      ],
      {
        indexes: [[{ code: 1 }, { unique: true }]],
        validator: { $jsonSchema: { properties: { n: { bsonType: 'number', minimum: 0 } } } },
      },
      { columnMapping: { city: 'address.city' } },
    );
    const before = await mongo.bytes(table);
    const fixed = await into.reconcile(await into.compare());
    expect(
      fixed.skipped.map((reason) => /validator|unique index|no type|would replace/.exec(reason)?.[0]).sort(),
    ).toEqual(['no type', 'unique index', 'validator', 'would replace']);
    expect(fixed).toMatchObject({ inserted: 1, updated: 2 });
    expect(await fixed.undo()).toMatchObject({ restored: 3, skipped: [] });
    expect(await mongo.bytes(table)).toEqual(before);
  });

  it('loses no change that is made just before its commit, and undoes none that is made after', async () => {
    const { table, collection, into } = await both(
      'id int PRIMARY KEY, v text',
      "VALUES (1, 'a'), (2, 'b'), (3, 'c')",
      times(5, (_id) => ({ _id, v: 'x', own: 'old' })),
      { collation: { locale: 'en', strength: 1 } },
    );
    const run = await into.compare();
    const stored = await mongo.bytes(table);
    let commits = 0;
    async function beforeCommit() {
      if (commits++ > 0) return;
      expect(await mongo.bytes(table)).toEqual(stored);
      await collection.updateMany({ _id: { $in: [2, 4] } }, { $set: { own: 'OLD' } });
    }
    const fixed = await into.reconcile(run, {}, { beforeCommit });
    expect(fixed).toMatchObject({ updated: 3, deleted: 2, skipped: [] });
    await collection.updateOne({ _id: 3 }, { $set: { own: 'new' } });
    expect(await fixed.undo()).toMatchObject({
      restored: 4,
      skipped: [expect.stringMatching(/^3: The row has changed/)],
    });
    expect((await collection.find().sort({ _id: 1 }).toArray()).map(({ v, own }) => `${v} ${own}`)).toEqual([
      'x old',
      'x OLD',
      'c new',
      'x OLD',
      'x old',
    ]);
  });

  it('leaves a document alone that it could not put back, and a capped collection whole', async () => {
    const { into } = await both('id int PRIMARY KEY', '', [{ _id: 1, far: dateAt(2n ** 63n) }, { _id: 2 }]);
    const [, added] = await Promise.all([
      both('id int PRIMARY KEY', 'VALUES (1)', [], { capped: true, size: 4096 }).then(({ into: capped }) =>
        expect(capped.mend()).rejects.toThrow(/capped/),
      ),
      mongo.db
        .collection(into.defaults.table)
        .updateOne({ _id: 2 }, [{ $set: { far: { $toDate: Long.fromString('9007199254740993') } } }]),
    ]);
    expect(added.modifiedCount).toBe(1);
    expect(await into.mend()).toEqual({
      skipped: [expect.stringContaining('could not be put back exactly')],
      left: ['MISSING_IN_SOURCE 2'],
    });
  });
});

describe('a collection against a collection', () => {
  it('copies documents as they are stored, and sees fields and types that either side alone has', async () => {
    const source = [
      {
        _id: oid(1),
        z: Long.fromInt(1),
        a: { y: new Double(2), x: null },
        ref: oid(9),
        list: [{ at: new Date(5) }, oid(3)],
      },
      {
        _id: 'text',
        a: null,
        'd.o.t': 1,
        re: new BSONRegExp('a', 'i'),
        old: new Binary(Buffer.alloc(16), 3),
      },
      { _id: { part: 1, of: oid(2) }, a: {}, z: decimal('1.50') },
      { _id: 4, ref: oid(9), a: { y: 1 } },
      { _id: 5, z: 1 },
      { _id: 6, z: 1, flat: { b: 1 } },
      { _id: 7, z: 1, list: [1.5] },
    ];
    const { table, pair } = await twoCollections(source, [
      { _id: 4, ref: oid(9).toHexString(), a: { y: 1 } },
      { _id: 5, z: 1, stray: true },
      { _id: 6, z: 1, flat: 'b' },
      { _id: new Double(7), z: decimal('1.0'), list: [decimal('1.50')] },
    ]);
    const before = await second.bytes(table);
    const run = await pair.compare();
    expect(run.brief.filter((line) => !line.startsWith('MISSING_IN_TARGET'))).toEqual([
      'ROW_MISMATCH 4 ref',
      'ROW_MISMATCH 5 stray',
      'ROW_MISMATCH 6 flat',
    ]);
    const fixed = await pair.reconcile(run);
    expect(fixed).toMatchObject({ inserted: 3, updated: 3, skipped: [] });
    expect((await second.bytes(table)).toSpliced(3, 1)).toEqual((await mongo.bytes(table)).toSpliced(3, 1));
    await fixed.undo();
    expect(await second.bytes(table)).toEqual(before);
  });

  it.each([1, 2, 7, 9])('agrees with a plain comparison of random documents, seed %i', async (seed) => {
    const scalars = [null, 1, 2.5, '1', '', true, new Date(1), oid(1), oid(1).toHexString(), new UUID(UID)];
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 2 }, fc.constantFrom(...scalars), tie('document')),
      document: fc.record({ x: tie('value'), y: tie('value') }, { requiredKeys: [], noNullPrototype: true }),
    }));
    const nested = fc.record({ x: value }, { requiredKeys: [], noNullPrototype: true });
    const fields = { a: value, b: fc.option(nested), c: fc.array(value, { maxLength: 1 }) };
    const documents = fc.sample(fc.record(fields, { requiredKeys: [], noNullPrototype: true }), {
      seed,
      numRuns: 2 * (2 + (seed % 5)),
    });
    const [source, target] = [0, 1].map((side) =>
      documents.filter((_, at) => at % 2 === side).map((document, at) => ({ _id: at + side, ...document })),
    );
    const { table, pair } = await twoCollections(source, target);
    const before = await second.bytes(table);
    const fixed = await pair.reconcile(await pair.compare());
    expect([fixed.skipped, (await pair.compare()).brief]).toEqual([[], []]);
    const leaves = (json, path = '') =>
      json && typeof json === 'object'
        ? Object.entries(json)
            .flatMap(([name, inner]) => leaves(inner, `${path}.${name}`))
            .sort()
        : json === null
          ? []
          : [`${path}=${JSON.stringify(json)}`];
    expect(leaves(await second.typed(table))).toEqual(leaves(await mongo.typed(table)));
    await fixed.undo();
    expect(await second.bytes(table)).toEqual(before);
  });

  it('tells a Date from its Extended JSON, and a Long from the nearest double, in any field', async () => {
    const { table, pair } = await twoCollections(
      [
        { _id: 1, list: [new Date(0)], any: 'text' },
        { _id: 2, list: [{ $oid: oid(1).toHexString() }], any: 0.5 },
        { _id: 3, any: Long.fromString('9007199254740993') },
        { _id: 4, any: decimal('0.10000000000000000001') },
        { _id: 5, list: [{ $a: 1 }], any: NaN },
      ],
      [
        { _id: 1, list: [{ $date: '1970-01-01T00:00:00.000Z' }], any: 'text' },
        { _id: 2, list: [oid(1)], any: decimal('0.50') },
        { _id: 3, any: new Double(2 ** 53) },
        { _id: 4, any: 0.1 },
        { _id: 5, list: [{ $a: 1 }], any: NaN },
      ],
    );
    expect((await pair.compare()).brief).toEqual(
      ['1 list', '2 list', '3 any', '4 any'].map((line) => `ROW_MISMATCH ${line}`),
    );
    expect(await pair.mend()).toEqual(MENDED);
    expect((await second.bytes(table)).toSpliced(1, 1)).toEqual((await mongo.bytes(table)).toSpliced(1, 1));
  });

  it('deletes and restores documents whose keys are arrays, or look like operators', async () => {
    const { table, pair } = await twoCollections(
      [{ _id: 1, k: 'a' }],
      ['a', ['a', 'b'], { $ne: 1 }].map((k, at) => ({ _id: at + 1, k })),
      { key: ['k'] },
    );
    const before = await second.bytes(table);
    const fixed = await pair.reconcile(await pair.compare());
    expect([fixed.deleted, await second.bytes(table)]).toEqual([2, before.slice(0, 1)]);
    await fixed.undo();
    expect(await second.bytes(table)).toEqual(before);
  });

  it('chooses or leaves out a subdocument by its name, and warns of a filter on a field that no document has', async () => {
    const documents = (n) => [{ _id: 1, a: { b: n, c: n }, ab: n, list: [{ x: 1 }] }];
    const { pair } = await twoCollections(documents(1), documents(2));
    expect((await pair.compare({ columns: ['a'] })).brief).toEqual(['ROW_MISMATCH 1 a.b,a.c']);
    expect((await pair.compare({ columnMapping: { a: null } })).brief).toEqual(['ROW_MISMATCH 1 ab']);
    const filter = JSON.stringify({ a: { $exists: true }, 'list.x': 1, 'a.d': 1, AB: 1 });
    const run = await pair.compare({
      queryOptions: { whereConditionSource: filter, whereConditionTarget: filter },
    });
    expect(run.notice('READER_WARNING')).toBe(
      'On the source, the filter names "a.d", "AB", which no document has.',
    );
  });

  it('reads the fields within names that end in a backslash, or hold one beside a dot', async () => {
    const names = ['a\\', 'b\\.', 'c\\\\d', 'e\\f', ''];
    const documents = (n) => [{ _id: 1, ...Object.fromEntries(names.map((name) => [name, { x: n }])) }];
    const { table, pair } = await twoCollections(documents(1), documents(2));
    expect((await pair.compare()).brief).toEqual([String.raw`ROW_MISMATCH 1 .x,a\\.x,b\\\..x,c\\\d.x,e\f.x`]);
    expect(await pair.mend()).toEqual(MENDED);
    expect(await second.bytes(table)).toEqual(await mongo.bytes(table));
  });

  it('goes on with a run whose first fix removed a field, but not once a new one has come', async () => {
    const { table, pair } = await twoCollections(
      times(3, (_id) => ({ _id, a: { b: 1 } })),
      [
        { _id: 1, a: 'flat', stray: 1 },
        { _id: 2, a: { b: 2 } },
      ],
    );
    const run = await pair.compare();
    const fix = (at) => pair.reconcile({ ...run, differences: [run.differences[at]] });
    expect([await fix(0), await fix(1)]).toMatchObject([{ updated: 1 }, { updated: 1 }]);
    await second.db.collection(table).updateOne({ _id: 1 }, { $set: { fresh: 1 } });
    await expect(fix(2)).rejects.toMatchObject({ code: 'TABLE_CHANGED' });
  });

  it('matches by a named field whatever the generated ids', async () => {
    const documents = (...prices) => prices.map((price, index) => ({ item: { $sku: `s${index}` }, price }));
    const { pair } = await twoCollections(documents(1, 2, 3), documents(1, 5), { key: ['item.$sku'] });
    expect((await pair.compare()).brief).toEqual(['ROW_MISMATCH s1 price', 'MISSING_IN_TARGET s2']);
    expect(await pair.mend()).toEqual(MENDED);
  });
});

describe('a connection', () => {
  const list = (changes) =>
    withSession({ ...parseUrl(second.url), ...changes }, 'Shop', (session) => session.listTables());

  it('finds its account in admin, and says why it cannot sign in', async () => {
    await list({
      parameters: { directConnection: 'true', retryWrites: 'true', w: 'majority', appName: 'x' },
    });
    await list({ parameters: { tls: 'true', tlsInsecure: 'true' } });
    for (const [changes, code, words] of [
      [{ password: 'not-the-s3cret' }, 'AUTHENTICATION_FAILED', 'user name or password'],
      [{ user: '', password: '', parameters: {} }, 'AUTHENTICATION_FAILED', 'needs a user name'],
      [{ port: await freePort() }, 'CONNECTION_FAILED', 'the connection was refused'],
      [{ parameters: { tls: 'true' } }, 'CONNECTION_FAILED', 'certificate'],
      [
        { parameters: { replicaSet: 'other', serverSelectionTimeoutMS: '500' } },
        'CONNECTION_FAILED',
        'no primary',
      ],
      [{ database: '' }, 'INVALID_INPUT', 'must name a database'],
      [{ parameters: { directConnection: 'perhaps' } }, 'INVALID_INPUT', 'directConnection'],
    ]) {
      const error = await list(changes).catch((failure) => failure);
      expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
      expect(error.message).not.toMatch(/s3cret|Secret/);
    }
  });

  it('stops its operation on the server when it is closed', async () => {
    await mongo.add(
      'slow',
      times(3000, (_id) => ({ _id })),
    );
    const sum = {
      $reduce: { input: { $range: ['$_id', 500_000] }, initialValue: 0, in: { $add: ['$$value', '$$this'] } },
    };
    const running = async () =>
      (await mongo.db.admin().command({ currentOp: 1, active: true, ns: `${mongo.db.databaseName}.slow` }))
        .inprog.length;
    let counting;
    await withSession(parseUrl(mongo.url), 'Shop', async (session) => {
      const table = await session.describeTable(await session.findTable('slow'));
      counting = session.count(table, JSON.stringify({ $expr: sum })).catch((error) => error);
      await until('the count to start', running);
    });
    expect(await counting).toMatchObject({ code: 'CONNECTION_FAILED' });
    await until('the count to stop', async () => (await running()) === 0, 20);
  });
});
