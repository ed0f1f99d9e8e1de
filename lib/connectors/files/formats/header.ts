import { at } from '../../../core/at';
import { isBlank, type RawCell, type RawRow, textOf } from '../raw-table';

/** The header is looked for among this many rows that are not empty. */
const SEARCHED_ROWS = 50;
const WITNESS_ROWS = 20;

export function hasContent({ cells }: RawRow): boolean {
  return !cells.every(isBlank);
}

/** How many cells there are up to the last that holds something. */
export function spanOf({ cells }: RawRow): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

function isLabel(cell: RawCell | undefined): boolean {
  return typeof cell === 'string' && /\p{L}/u.test(cell) && !/^\s*(?:[-+]?\d|(?:true|false)\s*$)/i.test(cell);
}

const introduces = (cell: RawCell | undefined): boolean => /:\s*$/.test(textOf(cell));

interface Profile {
  number: number;
  span: number;
  filled: number;
  labels: number;
  /** Its cells are all labels, and no two are the same. */
  names: boolean;
  /** Such as "Exported:" or "# note". */
  remark: boolean;
  opensWithLabel: boolean;
  /** Only its first cell is empty, as above the index of a data frame. */
  indented: boolean;
}

function profileOf(row: RawRow): Profile {
  const cells = row.cells.filter((cell) => !isBlank(cell));
  const labels = cells.filter(isLabel);
  return {
    number: row.number,
    span: spanOf(row),
    filled: cells.length,
    labels: labels.length,
    names: new Set(labels).size === cells.length,
    remark: /^#\s/.test(textOf(cells[0])) || (introduces(cells[0]) && !introduces(cells[1])),
    opensWithLabel: isLabel(cells[0]),
    indented: isBlank(row.cells[0]) && cells.length === spanOf(row) - 1,
  };
}

const most = (rows: Profile[], figure: 'span' | 'filled'): number =>
  Math.max(0, ...rows.map((row) => row[figure]));

/** Whether the rows above are only a title or notes, and those below a table that `row` names. */
function opensTable(above: Profile[], row: Profile, below: Profile[]): boolean {
  const mostly = (test: (one: Profile) => boolean): boolean => below.filter(test).length * 2 > below.length;
  const apart = row.number > at(above, above.length - 1).number + 1;
  const widens = below.length === 0 ? apart : most(below, 'span') > most(above, 'span');
  const typed = mostly(({ labels, filled }) => labels < filled);
  const widest = most(above, 'filled');
  if (row.filled > widest) {
    if (widest === 1 && row.labels > 0 && widens) return true;
    const worded = above.every((one) => one.opensWithLabel && !(one.indented && one.span === row.span));
    // Without any of these signs, the rows above may as well be the table, and the wider ones ragged.
    const signs = apart || typed || above.some(({ remark }) => remark);
    return row.names && ((widens && signs) || (typed && worded));
  }
  // Notes, such as those of the form "name, value", may be as wide as the table or wider.
  if (!row.names || row.remark) return false;
  if (row.filled < Math.min(widest, most(below, 'filled'))) return false;
  if (above.every(({ remark, filled }) => remark || filled < row.filled)) return true;
  const labelsEnd = above.every((one) => one.opensWithLabel) && mostly((one) => !one.opensWithLabel);
  return apart && labelsEnd;
}

/** The place of the header among rows that are not empty. It is the first, unless the rows show otherwise. */
export function findHeader(rows: readonly RawRow[]): number {
  const profiles = rows.slice(0, SEARCHED_ROWS + WITNESS_ROWS).map(profileOf);
  const found = profiles.findLastIndex(
    (row, place) =>
      place > 0 &&
      place < SEARCHED_ROWS &&
      opensTable(profiles.slice(0, place), row, profiles.slice(place + 1, place + 1 + WITNESS_ROWS)),
  );
  return Math.max(found, 0);
}
