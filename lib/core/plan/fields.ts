/** What a plan needs of a table whose rows each name their own fields. Such a table has an `image`. */
import type { Notice } from '../run/notice';
import { type Both, sides } from '../side';
import type { Column, TableShape } from '../table';
import { quoteAll } from '../wording';

/** The columns into which the subdocument of this name was opened. */
export function columnsWithin(name: string, { image, columns }: TableShape): Column[] {
  if (!image || columns.some((column) => column.name === name)) return [];
  return columns.filter((column) => column.name.startsWith(`${name}.`));
}

/** A database refuses a misspelled column, but takes a misspelled field for one that every document lacks. */
export function withFilterCaveat(table: TableShape, paths: readonly string[]): TableShape {
  const seen = table.columns.filter(({ unseen }) => !unseen).map(({ name }) => `${name}.`);
  const unknown = [...new Set(paths)].filter(
    (path) => !seen.some((name) => name.startsWith(`${path}.`) || `${path}.`.startsWith(name)),
  );
  if (unknown.length === 0 || seen.length === 0) return table;
  return { ...table, caveat: `the filter names ${quoteAll(unknown)}, which no document has` };
}

export function mixedTypeNotices(name: string, columns: Both<Column | undefined>): Notice[] {
  return sides.flatMap((side): Notice[] => {
    const column = columns[side];
    if (!column?.mixesTypes) return [];
    const detail = `On the ${side}, this field holds values of different types: ${column.nativeType}.`;
    return [{ code: 'MIXED_TYPES', column: name, detail }];
  });
}
