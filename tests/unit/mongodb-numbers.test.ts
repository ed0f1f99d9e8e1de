import fc from 'fast-check';
import { BSON, Decimal128 } from 'mongodb';
import { expect, it } from 'vitest';
import { elementsOf } from '@/lib/connectors/mongodb/elements';
import { numberAs, numberText, plainNumber } from '@/lib/connectors/mongodb/numbers';

const textOf = (number) => numberText(elementsOf(Buffer.from(BSON.serialize({ number })))[0]);

it('reads any Decimal128 as the number that it was made from', () => {
  const digits = fc
    .integer({ min: 1, max: 33 })
    .chain((count) => fc.bigInt(-(10n ** BigInt(count)), 10n ** BigInt(count)));
  fc.assert(
    fc.property(digits, fc.integer({ min: -40, max: 5 }), (coefficient, exponent) => {
      const text = `${coefficient}E${exponent}`;
      expect(plainNumber(textOf(Decimal128.fromString(text)))).toBe(plainNumber(text));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it.each(['19.90', '-0.05', '0.00', 'NaN', '-Infinity'])('keeps the spelling of the decimal %s', (text) =>
  expect(textOf(Decimal128.fromString(text))).toBe(text),
);

it.each([
  ['2147483648', ['long', 'double', 'decimal']],
  ['9007199254740993', ['long', 'decimal']],
  ['0.1', ['double', 'decimal']],
  [`1${'0'.repeat(40)}.00`, ['double', 'decimal']],
  ['1'.repeat(35), []],
])('writes %s only as a type that holds it exactly', (text, types) =>
  expect(['int', 'long', 'double', 'decimal'].filter((type) => numberAs(type, text))).toEqual(types),
);
