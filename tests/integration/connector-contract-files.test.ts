import { afterAll, describe, expect, it } from 'vitest';
import { fileEndpoint } from '@/lib/connectors/files/endpoint';
import { connectorFor } from '@/lib/connectors/registry';
import { NULL, text } from '@/lib/core/values/value';
import { dataFile, parquet, removeDataFiles, TEXT, workbook } from '../support/data-files';
import { integer, RANGE, readingOf, readsStock } from './contract-reads';

const STOCK = [
  ['b', 10, 1],
  ['C', 10, null],
  ['é', 9, 3],
  ['z', 9, 4],
  ['a', -1, 5],
];
const [NAMES, INT] = [['item', 'shop', 'units'], { type: 'INT32' }];
const stockColumn = (at: number) => STOCK.map((row) => row[at]);

describe.each(
  Object.entries({
    csv: [NAMES, ...STOCK].join('\n'),
    tsv: [NAMES, ...STOCK].map((row) => row.join('\t')).join('\n'),
    xlsx: workbook({ Sheet1: [NAMES, ...STOCK] }),
    jsonl: STOCK.map(([item, shop, units]) => JSON.stringify({ item, shop, units })).join('\n'),
    parquet: parquet({
      item: [TEXT, stockColumn(0)],
      shop: [INT, stockColumn(1)],
      units: [INT, stockColumn(2)],
    }),
  }),
)('the file connector on %s', (format, content) => {
  const connector = connectorFor('file');
  const open = (access: 'read' | 'write' = 'read', path = dataFile(`stock.${format}`, content)) =>
    connector.open(fileEndpoint(path), { access, label: 'Shop' });
  async function reading(name) {
    const session = await open();
    const own = await session.describeTable(await session.findTable(name));
    return readingOf(
      session,
      await session.adopt(own, { ...own, primaryKey: ['shop', 'item'] }, new Map(), 'source'),
    );
  }
  afterAll(removeDataFiles);

  readsStock(open, reading);

  it('lists, describes and counts its one table, and looks rows up by key', async () => {
    const { session, table, read } = await reading('stock');
    expect(await session.listTables()).toMatchObject([{ name: 'stock', isView: false }]);
    expect(table.columns.map(({ name, type }) => `${name} ${type.kind}`)).toEqual([
      'item text',
      'shop integer',
      'units integer',
    ]);
    expect(await session.count(table)).toBe(5);
    const keys = [
      [integer(9), text('é')],
      [integer(10), text('C')],
      [integer(9), text('b')],
      [NULL, text('a')],
    ];
    const found = [];
    for await (const some of session.lookup(read, keys))
      for (const { row } of some) found.push(row[0]['value']);
    expect(found.sort()).toEqual(['C', 'é']);
  });

  it('refuses SQL, writes and a file that does not exist, and stays usable', async () => {
    const { session, table, read } = await reading('stock');
    await expect(session.count(table, 'shop = 9')).rejects.toThrow(/^Shop: .*runs no SQL/);
    await expect(session.describeExpression(table, 'shop + 1')).rejects.toThrow(/runs no SQL/);
    await expect(session.apply(read, [{ kind: 'delete', key: RANGE.after }])).rejects.toThrow(/read-only/);
    await expect(open('write')).rejects.toThrow(/read-only/);
    await expect(open('read', `absent.${format}`)).rejects.toMatchObject({
      code: 'CONNECTION_FAILED',
      message: expect.stringMatching(/^Shop: .*absent/),
    });
    expect(await session.count(table)).toBe(5);
  });
});
