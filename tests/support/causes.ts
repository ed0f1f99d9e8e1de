import { describeCause } from '@/lib/core/causes/describe';
import { CauseFinder } from '@/lib/core/causes/find-causes';
import { defaultOptions } from '@/lib/core/run/options';

/** Each cause in a line, such as `TIME_SHIFT created 40`. */
export function briefly(causes): string[] {
  return causes.map(({ cause, columns, count }) =>
    [cause, columns.join('+'), count].filter((part) => part !== '').join(' '),
  );
}

export function worded({ causes }, options = defaultOptions) {
  return causes.map(({ rows, ...cause }, index) =>
    describeCause({ ...cause, id: String(index), count: rows.length, found: rows.length }, options),
  );
}

/** A finder for one slice that was read to its end. */
export function finderFor(names: string[], totals, facts = {}) {
  const blank = {
    lenient: false,
    length: null,
    zones: { source: 'UTC', target: 'UTC' },
    grain: 1,
    floatDigits: null,
  };
  return new CauseFinder({
    columns: new Map(names.map((name) => [name, { ...blank, ...facts }])),
    slices: [{ index: 0, keys: totals, done: true }],
    totals,
  });
}

type Cell = string | null;

/** The causes of a table held in memory, by column. A row that the target lacks is undefined there. */
export async function causesOf(
  types: Record<string, string>,
  source: Cell[][],
  target: (Cell[] | undefined)[],
  facts = {},
) {
  const names = Object.keys(types);
  const totals = { source: source.length, target: target.filter(Boolean).length };
  const finder = finderFor(names, totals, facts);
  const valueOf = (name: string, value: Cell) =>
    value === null ? { type: 'NullValue' } : { type: types[name], value };
  let held = 0;
  source.forEach((row, index) => {
    const copy = target[index];
    const columnDiffs = names.flatMap((column, part) =>
      !copy || row[part] === copy[part]
        ? []
        : [{ column, sourceValue: valueOf(column, row[part]), targetValue: valueOf(column, copy[part]) }],
    );
    const place = { source: index, target: copy ? held++ : held };
    const key = [['id', { type: 'Integer', value: String(index + 1) }]];
    if (!copy || columnDiffs.length > 0)
      finder.add({ type: copy ? 'ROW_MISMATCH' : 'MISSING_IN_TARGET', key, columnDiffs, rows: {}, place }, 0);
  });
  return worded(
    await finder.conclude({
      countRows: (column) => async (_, values) =>
        source.filter((row) => values.some(({ value }) => value === row[names.indexOf(column)])).length,
      endsBefore: async () => false,
      newerThanTarget: async () => undefined,
    }),
  );
}
