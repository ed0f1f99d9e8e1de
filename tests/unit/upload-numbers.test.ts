import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LocalCopy } from '@/lib/connectors/uploads/local-copy';
import { packRows } from '@/lib/connectors/uploads/stored';

const digits = (most: number) =>
  fc.string({ unit: fc.constantFrom(...'000123456789999'), minLength: 1, maxLength: most, size: 'max' });
const numeral = fc
  .tuple(
    fc.constantFrom('', '-'),
    fc.oneof(fc.constant('0'), digits(9), digits(22)),
    fc.constantFrom('', '00000'),
    digits(14),
  )
  .map(([sign, whole, zeros, fraction]) => `${sign}${BigInt(whole)}.${zeros}${fraction}`);
const float = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((number) => number !== 0);

const withoutZeros = (text: string) => (text.includes('.') ? text.replace(/\.?0*$/, '') : text);

test('the local copy shows every number with the digits that it was given', async () => {
  const columns = [
    ...[0, 2, 8].map((scale) => ({ name: `decimal${scale}`, type: 'decimal', scale })),
    { name: 'integer', type: 'integer' },
    { name: 'float', type: 'float' },
  ];
  const rows = fc
    .sample(fc.tuple(numeral, fc.bigInt(-(2n ** 64n), 2n ** 64n), float), { seed: 9, numRuns: 3000 })
    .map(([decimal, whole, real]) => [decimal, decimal, decimal, String(whole), String(real)]);
  const upload = { name: 'numbers', contentId: 'one', layout: { columns }, options: {} };
  const folder = mkdtempSync(join(tmpdir(), 'rowproof-copy-'));
  const copy = await LocalCopy.open(join(folder, 'copy.sqlite'));
  copy.begin(upload, 1, undefined);
  copy.addChunk(upload, 0n, packRows(rows.map((row) => JSON.stringify([1, row]))), copy.held('one'));
  const shown = rows.map((_, id) => copy.row(upload, BigInt(id)));
  copy.close();
  rmSync(folder, { recursive: true });

  const exactly = (row: string[]) => [...row.slice(0, 4).map(withoutZeros), Number(row[4])];
  expect(shown.map(exactly)).toEqual(rows.map(exactly));
});
