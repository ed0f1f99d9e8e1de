import { expect, it } from 'vitest';
import { commonReasons } from '@/lib/core/reconcile/skip-reasons';

const skips = (reasons: string[]) => reasons.map((reason, id) => ({ differenceId: `${id}`, reason }));

it('counts the reasons of a whole list, the commonest first', () => {
  expect(commonReasons({ skipped: skips(['a', 'b', 'b']), skippedCount: 3 })).toEqual([
    ['b', 2],
    ['a', 1],
  ]);
});

it('accounts for every skipped row when the reasons are many and the list was cut', () => {
  const reasons = commonReasons({ skipped: skips([...'abcdefghijj']), skippedCount: 500 });
  expect(reasons.slice(-2)).toEqual([
    ['Other reasons.', 2],
    [expect.stringContaining('only the first 11 skipped rows'), 489],
  ]);
  expect(reasons.reduce((sum, [, count]) => sum + count, 0)).toBe(500);
});
