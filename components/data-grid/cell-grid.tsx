'use client';

import clsx from 'clsx';
import { TriangleAlert } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useId, useState } from 'react';
import { NULL, text } from '@/lib/core/values/value';
import { ValueText } from '../diff-grid/value-text';

export interface GridColumn {
  heading: ReactNode;
  numeric?: boolean;
  masked?: boolean;
  sort?: 'ascending' | 'descending';
}

export interface GridCell {
  value: string | null;
  /** Strong where a rule names the cell, light across a row that a condition tree rejects. */
  mark?: 'strong' | 'light';
  reasons?: string[];
  /** Shown over the value while it is edited. */
  editor?: ReactNode;
}

export type GridCommand = 'edit' | 'insert' | 'delete';

interface Props {
  label: string;
  columns: GridColumn[];
  rows: GridCell[][];
  /** The language of the reasons. */
  language?: string;
  className?: string;
  /** Called with the cell that the reader is at. */
  onCell?: (row: number, column: number) => void;
  /** Without it, the grid is read-only. */
  onCommand?: (command: GridCommand, row: number, column: number) => void;
}

const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-15, 0],
  PageDown: [15, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

const COMMANDS: Record<string, GridCommand> = {
  Enter: 'edit',
  F2: 'edit',
  Insert: 'insert',
  Delete: 'delete',
};

const MARKS = { strong: 'bg-bad-strong', light: 'bg-bad-tint' };
const within = (place: number, count: number): number => Math.max(0, Math.min(count - 1, place));

function placeOf({ target }: SyntheticEvent): { cell: HTMLElement; row: number; column: number } | undefined {
  const cell = (target as HTMLElement).closest('td');
  const line = cell?.closest('tr');
  return cell && line ? { cell, row: line.sectionRowIndex, column: cell.cellIndex } : undefined;
}

/** False for what happens inside a cell's editor. */
function onCellItself({ target }: SyntheticEvent): boolean {
  return !(target instanceof HTMLTextAreaElement);
}

/** One tab stop; arrows move. A marked cell shows its reasons on hover and on focus, in place of its own text. */
export function CellGrid({ label, columns, rows, language, className, onCell, onCommand }: Props): ReactNode {
  const id = useId();
  const [current, setCurrent] = useState({ row: 0, column: 0 });
  const [tip, setTip] = useState<{ row: number; column: number; box: DOMRect }>();
  const stop = { row: within(current.row, rows.length), column: within(current.column, columns.length) };
  const pointed = tip && rows[tip.row]?.[tip.column];
  const reasons = pointed?.editor ? undefined : pointed?.reasons;

  function point(event: SyntheticEvent): void {
    const place = placeOf(event);
    setTip(place && { ...place, box: place.cell.getBoundingClientRect() });
    if (!place || event.type !== 'focus') return;
    setCurrent(place);
    onCell?.(place.row, place.column);
  }

  /** Moving the focus scrolls, so the reason follows a focused cell and leaves any other. */
  function follow({ currentTarget }: SyntheticEvent): void {
    const box = currentTarget.querySelector('td:focus')?.getBoundingClientRect();
    setTip(box && { ...stop, box });
  }

  function move(event: KeyboardEvent<HTMLTableSectionElement>): void {
    if (!onCellItself(event)) return;
    const [step, command] = [MOVES[event.key], COMMANDS[event.key]];
    if (command && onCommand) {
      event.preventDefault();
      onCommand(command, stop.row, stop.column);
    }
    if (event.key === 'Escape') setTip(undefined);
    if (!step) return;
    event.preventDefault();
    const line = event.currentTarget.rows[within(stop.row + step[0], rows.length)];
    line?.cells[within(stop.column + step[1], columns.length)]?.focus();
  }

  return (
    <div className={clsx('relative scroll-pt-12 overflow-auto', className)} onScroll={follow}>
      <table
        role="grid"
        aria-label={label}
        aria-readonly={!onCommand}
        className="w-full border-separate border-spacing-0 text-left"
      >
        <thead>
          <tr>
            {columns.map(({ heading, numeric, sort }, index) => (
              <th
                key={index}
                aria-sort={sort}
                className={clsx(
                  'sticky top-0 z-10 h-8 border-b bg-sunken px-3 py-1 text-xs font-medium whitespace-nowrap',
                  numeric && 'text-right',
                )}
              >
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody
          className="font-mono text-xs"
          onKeyDown={move}
          onDoubleClick={(event) => onCellItself(event) && onCommand?.('edit', stop.row, stop.column)}
          onFocus={point}
          onMouseOver={point}
          onMouseLeave={() => setTip(undefined)}
          onBlur={() => setTip(undefined)}
        >
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map(({ value, mark, editor }, column) => (
                <td
                  key={column}
                  tabIndex={row === stop.row && column === stop.column ? 0 : -1}
                  data-mark={mark}
                  aria-invalid={mark ? true : undefined}
                  aria-describedby={
                    mark && !editor && tip?.row === row && tip.column === column ? id : undefined
                  }
                  title={mark ? undefined : value?.slice(0, 1000)}
                  className={clsx(
                    'h-8 max-w-80 truncate border-b px-3 -outline-offset-2!',
                    columns[column]?.numeric && 'text-right',
                    editor && 'relative',
                    mark && MARKS[mark],
                    mark === 'strong' && '[&_span]:text-ink',
                  )}
                >
                  {mark === 'strong' && (
                    <TriangleAlert aria-hidden className="mr-1.5 inline size-3 align-[-1px]" />
                  )}
                  <ValueText
                    room={80}
                    value={
                      columns[column]?.masked
                        ? { type: 'Masked', value: '' }
                        : value === null
                          ? NULL
                          : text(value)
                    }
                  />
                  {editor}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {tip && reasons && reasons.length > 0 && (
        <div
          id={id}
          role="tooltip"
          lang={language}
          className="pointer-events-none fixed z-30 w-max max-w-80 rounded-md bg-ink px-2.5 py-1.5 text-xs wrap-anywhere text-surface shadow-lg"
          style={{
            left: Math.min(tip.box.left, innerWidth - 336),
            ...(tip.box.top > innerHeight / 2
              ? { bottom: innerHeight - tip.box.top + 4 }
              : { top: tip.box.bottom + 4 }),
          }}
        >
          {reasons.map((reason, index) => (
            <p key={index}>{reason}</p>
          ))}
        </div>
      )}
    </div>
  );
}
