import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BatchBuilder, rowAt, rowsOf } from '@/lib/core/values/batch';
import { convertValue } from '@/lib/core/values/convert';

fc.configureGlobal({ seed: 1, numRuns: 200 });

it.each([
  ['short', 5],
  ['long', 5000],
])('decodes a batch of %s rows as it decodes each row', (_, length) => {
  const fields = [{ kind: 'text' }, { kind: 'binary' }, { kind: 'text' }].map((type) => ({
    column: { type },
  }));
  const cell = fc.option(
    fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }), fc.constant('x'.repeat(length))),
  );
  fc.assert(
    fc.property(
      fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 300, size: 'max' }),
      (rows) => {
        const builder = new BatchBuilder(fields.length);
        for (const text of rows.flat()) {
          if (text === null) builder.addNull();
          else builder.addText(text);
        }
        const batch = builder.build();
        expect(rowsOf(batch, fields)).toEqual(rows.map((__, row) => rowAt(batch, row, fields)));
      },
    ),
    { numRuns: 30 },
  );
});

const typed = (type) => ({ type, zone: 'Europe/Paris' });
const [integer, wall, instant] = [
  { kind: 'integer' },
  { kind: 'timestamp', zoned: false },
  { kind: 'timestamp', zoned: true },
].map(typed);

it.each([
  ['Integer', '-42', integer, integer, '-42'],
  ['Integer', '00042', integer, integer, '42'],
  ['Integer', '-0', integer, integer, '0'],
  ['Timestamp', '2024-07-01 12:00:00.25', wall, wall, '2024-07-01 12:00:00.25'],
  ['Timestamp', '2024-07-01 12:00:00.250', wall, wall, '2024-07-01 12:00:00.25'],
  ['Timestamp', '2024-07-01T12:00:00', wall, wall, '2024-07-01 12:00:00'],
  ['Timestamp', '0000-07-01 12:00:00', wall, wall, '0001-07-01 12:00:00 BC'],
  ['Timestamp', '2024-07-01 12:00:00', wall, instant, '2024-07-01 10:00:00+00'],
  ['TimestampTz', '2024-07-01 10:00:00+00', instant, wall, '2024-07-01 12:00:00'],
])('a copy of the %s %s is spelled one way', (type, value, from, to, spelled) => {
  expect(convertValue({ type, value }, from, to).value).toBe(spelled);
});
