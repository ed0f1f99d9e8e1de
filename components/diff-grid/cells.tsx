import clsx from 'clsx';
import { BadgeCheck, EqualNot } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LayoutColumn } from '@/lib/core/run/summary';
import type { Side } from '@/lib/core/side';
import { formatCount } from '@/lib/core/wording';
import { cellOf, type GridRow, isAcceptedCell } from './grid-row';
import { isNumeric, ValueText } from './value-text';
import { CELL_PADDING, CHARACTER_WIDTH, isNumberType } from './widths';

export function Header({
  column,
  side,
  count,
}: {
  column: LayoutColumn;
  side: Side;
  count: number;
}): ReactNode {
  const end = column[side];
  return (
    <div
      className={clsx('min-w-0 flex-1 px-2.5', isNumberType(end?.type) && 'text-right')}
      title={end ? `${end.name} ${end.type}` : undefined}
    >
      <div className="truncate font-mono text-xs font-medium">
        {end?.name ?? column.name}
        {count > 0 && (
          <span className="relative ml-1.5 rounded-full bg-bad-tint px-1.5 font-sans text-[0.6875rem] text-bad">
            {formatCount(count)}
            <span className="sr-only"> differ</span>
          </span>
        )}
      </div>
      <div className="truncate font-mono text-[0.6875rem] text-soft">{end?.type ?? 'field function'}</div>
    </div>
  );
}

export function Cell({
  row,
  side,
  name,
  index,
  width,
}: {
  row: GridRow;
  side: Side;
  name: string;
  index: number;
  width: number;
}): ReactNode {
  const { value, against } = cellOf(row, side, name, index);
  const differs = against && !row.fixed;
  return (
    <div
      data-differs={differs ? name : undefined}
      className={clsx(
        'relative flex h-full min-w-0 flex-1 items-center gap-1.5 px-2.5 font-mono text-xs',
        differs && 'bg-bad-tint',
      )}
    >
      {differs && <EqualNot role="img" aria-label="differs" className="size-3 shrink-0 text-bad" />}
      {isAcceptedCell(row, name) && (
        <BadgeCheck role="img" aria-label="accepted" className="size-3 shrink-0 text-accent" />
      )}
      <span
        className={clsx(
          'min-w-0 flex-1 overflow-hidden leading-6 text-ellipsis whitespace-pre',
          isNumeric(value) && 'text-right',
          !against && row.diffs.size > 0 && 'text-soft',
        )}
      >
        {value && (
          <ValueText
            value={value}
            against={differs ? against : undefined}
            room={Math.floor((width - CELL_PADDING) / CHARACTER_WIDTH)}
          />
        )}
      </span>
    </div>
  );
}
