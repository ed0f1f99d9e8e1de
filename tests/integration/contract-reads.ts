/** The part of the contract suite that needs only a table "stock" to read. */
import { expect, it } from 'vitest';
import { rowAt } from '@/lib/core/values/batch';
import { text } from '@/lib/core/values/value';

export const integer = (value) => ({ type: 'Integer' as const, value: String(value) });
const plain = (row) => row.map(({ value }) => value ?? null);

export const RANGE = { after: [integer(9), text('z')], through: [integer(10), text('C')] };

export function readingOf(session, table) {
  const key = table.primaryKey.map((part) => table.columns.findIndex((column) => column.name === part));
  const read = { table, fields: table.columns.map((column) => ({ column })), key };
  async function scan(selection = {}, changes = {}) {
    const rows = [];
    for await (const batch of session.scan({ ...read, ...changes }, selection, 'key'))
      for (let row = 0; row < batch.rows; row++) rows.push(plain(rowAt(batch, row, read.fields)));
    return rows;
  }
  return { session, table, read, scan };
}

/** What every connector does, even one that has no conditions and takes no writes. */
export function readsStock(open, reading) {
  it('scans numbers by value and text by bytes, within a range', async () => {
    const { scan } = await reading('stock');
    const items = async (...given) => (await scan(...given)).map(([item]) => item).join('');
    expect(await items()).toBe('azéCb');
    expect(await items({ keys: RANGE })).toBe('éC');
    expect(await items({ keys: { after: RANGE.after }, limit: 1 })).toBe('é');
  });

  it('finds a table whatever the case, and suggests one when there is none', async () => {
    const session = await open();
    expect((await session.findTable('STOCK')).name).toBe('stock');
    await expect(session.findTable('stocks')).rejects.toMatchObject({
      code: 'TABLE_NOT_FOUND',
      message: expect.stringMatching(/^Shop: .*"stocks".*"stock"/),
    });
  });

  it('keeps NULL keys out of ranges, and reads them apart', async () => {
    const { scan } = await reading('stock');
    expect(await scan({ keys: {} }, { key: [2] })).toHaveLength(4);
    expect(await scan({ keys: 'null' }, { key: [2] })).toEqual([['C', '10', null]]);
  });

  it('gives the key at a place in a range', async () => {
    const { session, read } = await reading('stock');
    const range = { after: [integer(-1), text('a')] };
    expect(plain(await session.keyAt(read, range, 2))).toEqual(['9', 'é']);
    expect(await session.keyAt(read, range, 5)).toBeUndefined();
  });

  it('finds the largest value of a column', async () => {
    const { session, table } = await reading('stock');
    expect(await session.largest(table, table.columns[1])).toEqual(integer(10));
  });

  it('fails every call once it is closed', async () => {
    const { session, table } = await reading('stock');
    await Promise.all([session.close(), session.close()]);
    await expect(session.count(table)).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
    await expect(session.listTables()).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
  });
}
