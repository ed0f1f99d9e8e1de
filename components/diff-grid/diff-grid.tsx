'use client';

import { useTable } from '@tanstack/react-table';
import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { Layout, RunSummary } from '@/lib/core/run/summary';
import { type Side, sides } from '@/lib/core/side';
import { Tick } from '../ui/fields';
import { Note } from '../ui/note';
import { columnId, features, gridColumns } from './columns';
import { GridHeader, HEADER_HEIGHT } from './grid-header';
import type { GridRow } from './grid-row';
import { RowDialog } from './row-dialog';
import { FrozenCells, Gap, Half } from './row-parts';
import { EVERYTHING, isSelected, NOTHING, type Selection, toggled } from './selection';
import { SideScroller } from './side-scroller';
import { useDifferences } from './use-differences';
import { useWidth } from './use-width';
import { widthsOf } from './widths';

const ROW_HEIGHT = 32;
const SIDEWAYS_STEP = 160;
const PAGE_STEP = 12;

interface Props {
  run: RunSummary;
  layout: Layout;
  /** The differences route, with its filters. */
  route: string;
  marked: boolean;
  count: number;
  /** Indexes into the layout's columns. */
  shownColumns: number[];
  /** Absent for a role that may not reconcile. */
  selecting?: { selection: Selection; onChange: (selection: Selection) => void };
}

/** Source on the left and target on the right, one row per key. Only the rows in view are loaded and drawn. */
export function DiffGrid({ run, layout, route, marked, count, shownColumns, selecting }: Props): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [gridWidth, widthRef] = useWidth();
  const [wantedShift, setShift] = useState(0);
  const [wantedActive, setActive] = useState(0);
  const [opened, setOpened] = useState<GridRow>();
  const active = Math.min(wantedActive, count - 1);

  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    scrollMargin: HEADER_HEIGHT,
    scrollPaddingStart: HEADER_HEIGHT,
  });
  const inView = virtualizer.getVirtualItems();
  const { rowAt, lengths, error } = useDifferences(route, layout, {
    first: inView[0]?.index ?? 0,
    last: inView.at(-1)?.index ?? 0,
    count,
  });

  const widths = widthsOf(layout, lengths, shownColumns, gridWidth, {
    hasTicks: selecting !== undefined,
    marked,
  });
  const { overflow, half } = widths;
  const shift = Math.min(wantedShift, overflow);
  const slide = (by: number): void => setShift(Math.max(0, Math.min(overflow, shift + by)));

  // New column definitions would remount every cell, so they are made again only when their inputs' values change.
  const inputs = JSON.stringify([
    layout,
    run.differencesByColumn.map(({ column, count }) => [column, count]),
    [...widths.columns],
  ]);
  const columns = useMemo(() => {
    const [ownLayout, counts, sizes] = JSON.parse(inputs) as [Layout, [string, number][], [number, number][]];
    return gridColumns(ownLayout, new Map(counts), new Map(sizes));
  }, [inputs]);
  const table = useTable({
    features,
    columns,
    data: inView.flatMap(({ index }) => rowAt(index) ?? []),
    getRowId: (row) => row.id,
    state: {
      columnVisibility: Object.fromEntries(
        sides.flatMap((side) =>
          layout.columns.map((_, index) => [columnId(side, index), shownColumns.includes(index)]),
        ),
      ),
    },
  });
  const tableRows = table.getRowModel().rowsById;

  /** One side's cells or headers, each in its slot. */
  function slots<Item extends { id: string }>(
    items: Item[],
    side: Side,
    role: 'gridcell' | 'columnheader',
    draw: (item: Item) => ReactNode,
  ): ReactNode {
    if (shownColumns.length === 0)
      return (
        <div role={role} className="self-center px-2.5 text-xs text-soft">
          {role === 'gridcell' ? `In ${side}` : 'No other column is compared'}
        </div>
      );
    return items
      .slice(side === 'source' ? 0 : shownColumns.length, side === 'source' ? shownColumns.length : undefined)
      .map((item, place) => (
        <div
          key={item.id}
          role={role}
          className="flex shrink-0 items-center border-r last:border-r-0"
          style={{ width: widths.columns.get(shownColumns[place] ?? 0) }}
        >
          {draw(item)}
        </div>
      ));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target instanceof HTMLInputElement && event.key === ' ') return;
    const row = rowAt(active);
    const move = (to: number): void => {
      scroller.current?.focus({ preventScroll: true });
      const index = Math.max(0, Math.min(count - 1, to));
      setActive(index);
      virtualizer.scrollToIndex(index);
    };
    const act = {
      ArrowDown: () => move(active + 1),
      ArrowUp: () => move(active - 1),
      PageDown: () => move(active + PAGE_STEP),
      PageUp: () => move(active - PAGE_STEP),
      Home: () => move(0),
      End: () => move(count),
      ArrowLeft: () => slide(-SIDEWAYS_STEP),
      ArrowRight: () => slide(SIDEWAYS_STEP),
      Enter: () => setOpened(row),
      ' ': () => row && selecting?.onChange(toggled(selecting.selection, row)),
    }[event.key];
    if (!act || event.altKey || event.metaKey) return;
    event.preventDefault();
    act();
  }

  if (error && !rowAt(inView[0]?.index ?? 0))
    return (
      <Note kind="error" className="m-4">
        {error.message}
      </Note>
    );
  const selection = selecting?.selection;
  const selectAll = selection && (
    <Tick
      bare
      label="Select all"
      checked={selection.rows.size > 0 ? 'some' : selection.all}
      onChange={() => selecting.onChange(selection.all ? NOTHING : EVERYTHING)}
    />
  );

  return (
    <>
      <div
        ref={scroller}
        role="grid"
        aria-label="Differences"
        aria-rowcount={count + 2}
        aria-multiselectable={selecting !== undefined}
        aria-activedescendant={
          rowAt(active) && inView.some(({ index }) => index === active) ? `${id}-${active}` : undefined
        }
        tabIndex={0}
        onKeyDown={onKeyDown}
        onWheel={({ deltaX, deltaY, shiftKey }) =>
          overflow > 0 && slide(shiftKey && deltaX === 0 ? deltaY : deltaX)
        }
        className="group/grid relative max-h-[max(20rem,62vh)] overflow-x-hidden overflow-y-auto overscroll-x-none -outline-offset-2"
        style={{ '--shift': `${-shift}px` } as CSSProperties}
      >
        <GridHeader
          {...{ run, layout, widths }}
          ref={widthRef}
          tick={selectAll}
          columnsOf={(side) =>
            slots(table.getLeafHeaders(), side, 'columnheader', (header) => (
              <table.FlexRender header={header} />
            ))
          }
        />
        <div role="rowgroup" className="relative" style={{ height: count * ROW_HEIGHT }}>
          {inView.map(({ index }) => {
            const row = rowAt(index);
            const place = {
              role: 'row',
              'aria-rowindex': index + 3,
              style: { top: index * ROW_HEIGHT, height: ROW_HEIGHT },
            };
            if (!row) {
              return (
                <div key={index} {...place} className="absolute inset-x-0 border-b px-3 py-2.5">
                  <div
                    role="gridcell"
                    aria-label="Loading"
                    className="h-full animate-pulse rounded bg-sunken"
                  />
                </div>
              );
            }
            const selected = selection && isSelected(selection, row);
            const cells = tableRows[row.id]?.getVisibleCells() ?? [];
            return (
              <div
                key={index}
                id={`${id}-${index}`}
                {...place}
                aria-selected={selected}
                onClick={() => {
                  setActive(index);
                  // Left on a ticked box, the focus would take Space away from the row that the arrows move to.
                  scroller.current?.focus({ preventScroll: true });
                }}
                onDoubleClick={() => setOpened(row)}
                className={clsx(
                  'absolute inset-x-0 flex border-b',
                  selected ? 'bg-accent-tint' : 'hover:bg-sunken',
                  index === active &&
                    'after:pointer-events-none after:absolute after:inset-0 group-focus-within/grid:after:border group-focus-within/grid:after:border-accent',
                )}
              >
                <FrozenCells
                  {...{ row, layout, widths, marked }}
                  tick={
                    selection && {
                      checked: selected === true,
                      onChange: () => selecting.onChange(toggled(selection, row)),
                    }
                  }
                />
                {sides.map((side) =>
                  row.rows[side] ? (
                    <Half key={side}>
                      {slots(cells, side, 'gridcell', (cell) => (
                        <table.FlexRender cell={cell} />
                      ))}
                    </Half>
                  ) : (
                    <Gap key={side} row={row} side={side} />
                  ),
                )}
              </div>
            );
          })}
        </div>
      </div>
      {overflow > 0 && <SideScroller {...{ half, overflow, shift }} onShift={setShift} />}
      {opened && <RowDialog run={run} layout={layout} row={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
