'use client';

import clsx from 'clsx';
import { type CSSProperties, type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { at } from '@/lib/core/at';
import type { Layout, LayoutColumn, RunSummary } from '@/lib/core/run/summary';
import { sides } from '@/lib/core/side';
import { Tick } from '../ui/fields';
import { Note } from '../ui/note';
import { Cell, Header } from './cells';
import { GridHeader } from './grid-header';
import type { GridRow } from './grid-row';
import { RowDialog } from './row-dialog';
import { FrozenCells, Gap, Half, Unseen } from './row-parts';
import { EVERYTHING, isSelected, NOTHING, type Selection, toggled } from './selection';
import { SideScroller } from './side-scroller';
import { useDifferences } from './use-differences';
import { ROW_HEIGHT, useRowWindow } from './use-row-window';
import { useSideways } from './use-sideways';
import { widthsOf } from './widths';

const SIDEWAYS_STEP = 160;
const PAGE_STEP = 12;

interface Props {
  run: RunSummary;
  layout: Layout;
  /** The differences route, with its filters. */
  route: string;
  /** Whether there were earlier runs to mark the rows against. */
  marked: boolean;
  /** Whether the route lists fixed rows too. */
  withFixed: boolean;
  count: number;
  /** Indexes into the layout's columns. */
  shownColumns: number[];
  /** Absent for a role that may not reconcile. */
  selecting?: { selection: Selection; onChange: (selection: Selection) => void };
}

/** Source on the left and target on the right, one row per key. Only what is in view is loaded and drawn. */
export function DiffGrid({
  run,
  layout,
  route,
  marked,
  withFixed,
  count,
  shownColumns,
  selecting,
}: Props): ReactNode {
  const id = useId();
  const view = useRowWindow(count);
  const [wantedActive, setActive] = useState(0);
  const [opened, setOpened] = useState<GridRow>();
  const active = Math.min(wantedActive, count - 1);

  const [first, last] = [view.rows[0]?.index ?? 0, view.rows.at(-1)?.index ?? 0];
  const { rowAt, lengths, firstRed, error } = useDifferences(route, layout, { first, last, count });

  const widths = widthsOf(layout, lengths, shownColumns, view.width, {
    hasTicks: selecting !== undefined,
    marked: marked || withFixed,
  });
  const { overflow, half } = widths;
  const { shift, shiftTo, drawn, unseenOf, reveal } = useSideways(layout, widths, firstRed);
  const slide = (by: number): void => shiftTo(shift + by);
  const differing = new Map(run.differencesByColumn.map(({ column, count }) => [column, count]));

  /** One side's cells or headers, each in its slot. */
  function slots(
    role: 'gridcell' | 'columnheader',
    ifNone: string,
    draw: (column: LayoutColumn, index: number, width: number) => ReactNode,
  ): ReactNode {
    if (shownColumns.length === 0)
      return (
        <div role={role} className="self-center px-2.5 text-xs text-soft">
          {ifNone}
        </div>
      );
    return drawn.map(({ index, left, width }, place) => (
      <div
        key={index}
        role={role}
        className="flex shrink-0 items-center border-r last:border-r-0"
        style={{ width, marginLeft: place === 0 ? left : 0 }}
      >
        {draw(at(layout.columns, index), index, width)}
      </div>
    ));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target instanceof HTMLInputElement && event.key === ' ') return;
    const row = rowAt(active);
    const move = (to: number): void => {
      view.focus();
      const index = Math.max(0, Math.min(count - 1, to));
      setActive(index);
      view.reveal(index);
      reveal(rowAt(index));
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

  if (error && !rowAt(first))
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
        ref={view.ref}
        role="grid"
        aria-label="Differences"
        aria-rowcount={count + 2}
        aria-multiselectable={selecting !== undefined}
        aria-activedescendant={
          rowAt(active) && active >= first && active <= last ? `${id}-${active}` : undefined
        }
        tabIndex={0}
        onKeyDown={onKeyDown}
        onWheel={({ deltaX, deltaY, shiftKey }) => (shiftKey || deltaX !== 0) && slide(deltaX || deltaY)}
        className="group/grid relative min-h-0 flex-1 overflow-x-hidden overflow-y-auto overscroll-x-none [overflow-anchor:none] -outline-offset-2"
        style={{ '--shift': `${-shift}px` } as CSSProperties}
      >
        <GridHeader
          {...{ run, layout, widths }}
          tick={selectAll}
          columnsOf={(side) =>
            slots('columnheader', 'No other column is compared', (column) => (
              <Header {...{ column, side }} count={differing.get(column.name) ?? 0} />
            ))
          }
        />
        <div role="rowgroup" className="relative overflow-clip" style={{ height: view.height }}>
          {view.rows.map(({ index, top }) => {
            const row = rowAt(index);
            const place = {
              role: 'row',
              'aria-rowindex': index + 3,
              style: { top, height: ROW_HEIGHT },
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
            const unseen = unseenOf(row);
            const selected = selection && isSelected(selection, row);
            return (
              <div
                key={index}
                id={`${id}-${index}`}
                {...place}
                aria-selected={selected}
                onClick={() => {
                  setActive(index);
                  // Left on a ticked box, the focus would take Space away from the row that the arrows move to.
                  view.focus();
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
                      {slots('gridcell', `In ${side}`, ({ name }, column, width) => (
                        <Cell {...{ row, side, name, width }} index={column} />
                      ))}
                    </Half>
                  ) : (
                    <Gap key={side} row={row} side={side} />
                  ),
                )}
                {unseen && (
                  <Unseen
                    name={at(layout.columns, unseen.index).name}
                    before={unseen.left < shift}
                    onClick={() => reveal(row)}
                  />
                )}
              </div>
            );
          })}
        </div>
      </div>
      <div className="flex h-6 shrink-0 items-center border-t pl-2.5">
        <p className="flex-1 truncate text-[0.6875rem] text-soft">
          Arrows move{selecting && ', Space selects'}, Enter opens a row
        </p>
        {overflow > 0 && <SideScroller {...{ half, overflow, shift }} onShift={shiftTo} />}
      </div>
      {opened && <RowDialog run={run} layout={layout} row={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
