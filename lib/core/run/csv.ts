import { isNull, NULL, type Value } from '../values/value';
import { readColumnDiffs, readKey } from './difference-view';
import type { DifferenceView, Layout } from './summary';

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. A plain number is left alone. */
function textCell(text: string): string {
  const runs = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(text) && !/^-\d+(?:\.\d+)?(?:e[+-]?\d+)?$/.test(text);
  return `"${runs ? "'" : ''}${text.replaceAll('"', '""')}"`;
}

/** NULL is a cell with no quotes; empty text is a pair of them. */
function cell(value: Value): string {
  return isNull(value) ? '' : textCell(value.value);
}

function line(cells: string[]): string {
  return `${cells.join(',')}\r\n`;
}

/** The byte order mark makes spreadsheets read the file as UTF-8. */
export function csvHeader({ key }: Layout, withState = false): string {
  const names = ['difference', ...key.map(({ name }) => name), 'column', 'source', 'target', 'note'];
  return `\ufeff${line([...names, ...(withState ? ['state'] : [])].map(textCell))}`;
}

/** It has as many cells as any other line, so that the file stays a table. */
export function csvIncomplete({ key }: Layout, withState: boolean, note: string): string {
  const blanks = [...key, 'column', 'source', 'target'].map(() => '');
  return line([textCell('INCOMPLETE'), ...blanks, textCell(note), ...(withState ? [''] : [])]);
}

/** A line for each cell that differs; for a row that one side lacks, a line for each of its cells. */
export function csvLines(layout: Layout, difference: DifferenceView, withState = false): string {
  const key = readKey(difference);
  const start = [
    textCell(difference.differenceType),
    ...layout.key.map(({ name }) => cell(key.get(name) ?? NULL)),
  ];
  const differing = [...readColumnDiffs(difference).values()];
  const whole = layout.columns.map(({ name }, index) => ({
    column: name,
    sourceValue: difference.sourceRow?.[index] ?? NULL,
    targetValue: difference.targetRow?.[index] ?? NULL,
  }));
  const blank = { column: '', sourceValue: NULL, targetValue: NULL };
  const cells = differing.length > 0 ? differing : whole.length > 0 ? whole : [blank];
  return cells
    .map(({ column, sourceValue, targetValue }) => {
      const clipped = [sourceValue, targetValue].some((value) => !isNull(value) && value.clipped);
      return line([
        ...start,
        textCell(column),
        cell(sourceValue),
        cell(targetValue),
        textCell(difference.detail ?? (clipped ? 'Only a part of the value is shown.' : '')),
        ...(withState ? [textCell(difference.state)] : []),
      ]);
    })
    .join('');
}
