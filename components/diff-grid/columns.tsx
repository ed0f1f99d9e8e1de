import clsx from 'clsx';
import { columnVisibilityFeature, createColumnHelper, tableFeatures } from '@tanstack/react-table';
import { EqualNot } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Layout, LayoutColumn } from '@/lib/core/run/summary';
import { type Side, sides } from '@/lib/core/side';
import { formatCount } from '@/lib/core/wording';
import { cellOf, type GridRow } from './grid-row';
import { isNumeric, ValueText } from './value-text';
import { CELL_PADDING, CHARACTER_WIDTH, isNumberType } from './widths';

export const features = tableFeatures({ columnVisibilityFeature });
const helper = createColumnHelper<typeof features, GridRow>();

export function columnId(side: Side, index: number): string {
  return `${side}:${index}`;
}

function Header({ column, side, count }: { column: LayoutColumn; side: Side; count: number }): ReactNode {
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

function Cell({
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
  return (
    <div
      data-differs={against ? name : undefined}
      className={clsx(
        'relative flex h-full min-w-0 flex-1 items-center gap-1.5 px-2.5 font-mono text-xs',
        against && 'bg-bad-tint',
      )}
    >
      {against && <EqualNot role="img" aria-label="differs" className="size-3 shrink-0 text-bad" />}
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
            against={against}
            room={Math.floor((width - CELL_PADDING) / CHARACTER_WIDTH)}
          />
        )}
      </span>
    </div>
  );
}

/** Every compared column, once for each side. */
export function gridColumns(
  layout: Layout,
  counts: ReadonlyMap<string, number>,
  widths: ReadonlyMap<number, number>,
): ReturnType<typeof helper.columns> {
  return helper.columns(
    sides.flatMap((side) =>
      layout.columns.map((column, index) =>
        helper.display({
          id: columnId(side, index),
          header: () => <Header column={column} side={side} count={counts.get(column.name) ?? 0} />,
          cell: ({ row }) => (
            <Cell
              row={row.original}
              side={side}
              name={column.name}
              index={index}
              width={widths.get(index) ?? 0}
            />
          ),
        }),
      ),
    ),
  );
}
