import { rowAt } from '@/lib/core/values/batch';
import { NULL, text } from '@/lib/core/values/value';

export const integer = (value) => ({ type: 'Integer' as const, value: String(value) });
export const plain = (row) => row.map(({ value }) => value ?? null);

/** Of the table "stock": a range that holds two rows, and keys of which the first two exist. */
export const RANGE = { after: [integer(9), text('z')], through: [integer(10), text('C')] };
const KEYS = [
  [integer(9), text('é')],
  [integer(10), text('C')],
  [integer(9), text('b')],
  [NULL, text('a')],
];

export function readingOf(session, table) {
  const key = table.primaryKey.map((part) => table.columns.findIndex((column) => column.name === part));
  const read = { table, fields: table.columns.map((column) => ({ column })), key };
  async function scan(selection = {}, changes = {}, order = 'key') {
    const rows = [];
    for await (const batch of session.scan({ ...read, ...changes }, selection, order))
      for (let row = 0; row < batch.rows; row++) rows.push(plain(rowAt(batch, row, read.fields)));
    return rows;
  }
  const items = async (...given) => (await scan(...given)).map(([item]) => item).join('');
  async function lookup(changes = {}) {
    const found = [];
    for await (const some of session.lookup({ ...read, ...changes }, KEYS))
      for (const { row, inScope } of some) found.push(`${row[0].value} ${inScope}`);
    return found.sort();
  }
  return { session, table, read, scan, items, lookup };
}
