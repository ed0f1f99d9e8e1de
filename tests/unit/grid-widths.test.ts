import { expect, test } from 'vitest';
import { CELL_PADDING, CHARACTER_WIDTH, widthsOf } from '@/components/diff-grid/widths';
import type { Layout } from '@/lib/core/run/summary';

/** The grid's widths for some text columns whose values have 30 characters. */
function widthsFor(count: number) {
  const column = (name: string) => ({ name, source: { name, type: 'text' }, target: { name, type: 'text' } });
  const shown = Array.from({ length: count }, (_, index) => index);
  const layout = { key: [column('id')], columns: shown.map((index) => column(`c${index}`)) } as Layout;
  const lengths = { key: [3], columns: shown.map(() => 30) };
  return widthsOf(layout, lengths, shown, 1200, { hasTicks: true, marked: false });
}

test('text gives way only where that saves scrolling', () => {
  const whole = 30 * CHARACTER_WIDTH + CELL_PADDING;
  expect(widthsFor(3).overflow).toBe(0);
  expect(widthsFor(3).columns[0]).toBeLessThan(whole);
  expect(widthsFor(20).overflow).toBeGreaterThan(0);
  expect(widthsFor(20).columns[0]).toBeGreaterThanOrEqual(whole);
});
