import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  compareDecimals,
  decimalSortKey,
  formatDecimal,
  parseDecimal,
  roundDecimal,
  truncateDecimal,
} from '@/lib/core/values/decimal';
import { formatFloat, readNumber } from '@/lib/core/values/number';
import { text } from '@/lib/core/values/value';

fc.configureGlobal({ seed: 1, numRuns: 2000 });

/** The model of a number is a count of millionths. */
const millionths = fc.oneof(
  fc.bigInt({ min: -(10n ** 40n), max: 10n ** 40n }),
  fc
    .tuple(fc.bigInt({ min: -1000n, max: 1000n }), fc.bigInt({ min: 0n, max: 9n }))
    .map(([n, power]) => n * 10n ** power),
);
const decimalOf = (count) => parseDecimal(`${count}e-6`);

it('reads back what it prints', () => {
  fc.assert(
    fc.property(
      millionths,
      (n) => void expect(parseDecimal(formatDecimal(decimalOf(n)))).toEqual(decimalOf(n)),
    ),
  );
});

it('orders numbers, and their sort keys, by value', () => {
  const order = (a, b) => (a < b ? -1 : Number(a > b));
  fc.assert(
    fc.property(millionths, millionths, (a, b) => {
      expect(Math.sign(compareDecimals(decimalOf(a), decimalOf(b)))).toBe(order(a, b));
      expect(order(decimalSortKey(decimalOf(a)), decimalSortKey(decimalOf(b)))).toBe(order(a, b));
    }),
  );
});

it('cuts towards zero and rounds halves away from it, at any scale', () => {
  fc.assert(
    fc.property(millionths, fc.integer({ min: -4, max: 6 }), (n, scale) => {
      const step = 10n ** BigInt(6 - scale);
      const half = (n < 0n ? -step : step) / 2n;
      expect(truncateDecimal(decimalOf(n), scale)).toEqual(decimalOf((n / step) * step));
      expect(roundDecimal(decimalOf(n), scale)).toEqual(decimalOf(((n + half) / step) * step));
    }),
  );
});

it('keeps a huge exponent short', () => {
  expect(formatDecimal(parseDecimal('1e999999999'))).toBe('0.1e1000000000');
});

it.each(['', '.', '-', '1e', '0x10', ' 1', '1,5', '007', '+7'])(
  'takes the text "%s" for no number',
  (spelling) => {
    expect(readNumber(text(spelling))).toBeUndefined();
  },
);

it('prints a float so that it reads back as the same float', () => {
  fc.assert(fc.property(fc.float(), (n) => Object.is(Math.fround(Number(formatFloat(n, 32))), n)));
  fc.assert(fc.property(fc.double(), (n) => Object.is(Number(formatFloat(n, 64)), n)));
  expect(formatFloat(Math.fround(0.1), 32)).toBe('0.1');
});
