import { differenceLabels } from '../run/difference';
import { readColumnDiffs, readKey } from '../run/difference-view';
import type { DifferenceView } from '../run/summary';
import { changedSpan, showInvisible } from '../values/changed-span';
import { isNull, type Value } from '../values/value';
import { code, type Content, markup, table } from './html';

const PART_LENGTH = 60;

function shortened(text: string, spaces: boolean): string {
  const characters = Array.from(text.slice(0, PART_LENGTH * 2 + 1));
  const kept = characters.slice(0, PART_LENGTH).join('');
  return showInvisible(kept, spaces) + (characters.length > PART_LENGTH ? '…' : '');
}

/** A long value is shown around the place where it first differs from `other`. */
function valueOf(value: Value, other?: Value): Content {
  if (isNull(value)) return markup`<i>NULL</i>`;
  if (value.type === 'Masked') return markup`<i>masked</i>`;
  if (value.value === '') return markup`<i>empty</i>`;
  if (!other || isNull(other)) return code(shortened(value.value, true));
  const { before, changed, after } = changedSpan(value.value, other.value, PART_LENGTH);
  return markup`<code>${showInvisible(before, false)}<mark>${shortened(changed, true)}</mark>${shortened(after, false)}</code>`;
}

export function differencesTable(differences: DifferenceView[]): Content {
  const rows = differences.flatMap((difference): Content[][] => {
    const { differenceType, sourceRow, targetRow, detail, state } = difference;
    const key = [...readKey(difference).values()].map((value, index) => [index > 0 && ', ', valueOf(value)]);
    const start = [
      markup`<span class="whole">${differenceLabels[differenceType]}${state !== 'OPEN' && ` (${state.toLowerCase()})`}</span>`,
      key,
    ];
    const cells = [...readColumnDiffs(difference).values()];
    if (cells.length === 0) {
      const held = (row: unknown, side: string): Content =>
        markup`<i>${row ? (detail ?? 'Present') : `Not in ${side}`}</i>`;
      return [[...start, '', held(sourceRow, 'source'), held(targetRow, 'target')]];
    }
    return cells.map(({ column, sourceValue, targetValue }, index) => [
      ...(index === 0 ? start : ['', '']),
      code(column),
      valueOf(sourceValue, targetValue),
      valueOf(targetValue, sourceValue),
    ]);
  });
  return table(['Difference', 'Key', 'Column', 'Source', 'Target'], rows);
}
