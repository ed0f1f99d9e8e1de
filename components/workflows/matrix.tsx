'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { plainText } from '@/lib/core/plain/message';
import { countOf, formatCount } from '@/lib/core/wording';
import type { TableResult } from '@/lib/core/workflow/results';
import { groupOf, groups, type Level, levelLabels, levels } from '@/lib/core/workflow/verdict';
import { ToneIcon } from '../run-summary/tone-icon';
import { ResultLabel } from './result-label';

const ROW_HEIGHT = 32;

interface Props {
  tables: TableResult[];
  paused: boolean;
  onOpen: (table: TableResult, level?: Level) => void;
}

function remarkOf(table: TableResult): string {
  const { error, failedRows, notes } = table;
  if (error !== null) return plainText(groupOf(table) === 'errors' ? `Task error: ${error}` : error);
  const rows = failedRows > 0 ? [countOf(failedRows, 'failed row')] : [];
  return [...rows, ...notes.map(plainText)].join(' · ');
}

function Row({
  table,
  index,
  paused,
  onOpen,
}: Omit<Props, 'tables'> & { table: TableResult; index: number }): ReactNode {
  const { name, state, partitions } = table;
  const group = groupOf(table);
  const remark = plainText(remarkOf(table));
  const isWaiting = state === 'PENDING' || (state === 'RUNNING' && paused);
  return (
    <tr aria-rowindex={index + 2} onClick={() => onOpen(table)} className="cursor-pointer hover:bg-sunken">
      <td>
        <button
          type="button"
          title={name}
          className="flex w-full cursor-pointer items-center gap-2 font-mono font-medium"
        >
          {isWaiting ? <span className="size-4 shrink-0" /> : <ToneIcon tone={groups[group].tone} />}
          <span className="truncate">{name}</span>
        </button>
      </td>
      {levels.map((level) => (
        <td
          key={level}
          className={clsx('hover:underline', table[level] === 'FAILURE' && 'bg-bad-tint')}
          onClick={(event) => {
            event.stopPropagation();
            onOpen(table, level);
          }}
        >
          {state !== 'DONE' && table[level] === 'NOT_VALIDATED' ? (
            <span className="text-soft">{isWaiting ? 'Waiting' : 'Running'}</span>
          ) : (
            <ResultLabel result={table[level]} />
          )}
        </td>
      ))}
      <td className="text-right text-soft tabular-nums">
        {partitions.total > 0 && `${formatCount(partitions.validated)} of ${formatCount(partitions.total)}`}
      </td>
      <td title={remark} className={clsx('truncate', group === 'errors' ? 'text-warn' : 'text-soft')}>
        {remark}
      </td>
    </tr>
  );
}

function moveFocus(event: KeyboardEvent): void {
  if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
  const row = event.target instanceof Element ? event.target.closest('tr') : null;
  event.preventDefault();
  (event.key === 'ArrowDown' ? row?.nextElementSibling : row?.previousElementSibling)
    ?.querySelector('button')
    ?.focus();
}

/** Only the rows in view are drawn, so a refresh costs the same for ten tables and for thousands. */
export function Matrix({ tables, ...rest }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: tables.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    initialRect: { width: 0, height: 20 * ROW_HEIGHT },
    overscan: 12,
  });
  const inView = virtualizer.getVirtualItems();
  const [first, end] = [inView[0]?.index ?? 0, (inView.at(-1)?.index ?? -1) + 1];
  const gap = (rows: number): ReactNode =>
    rows > 0 && <tr aria-hidden style={{ height: rows * ROW_HEIGHT }} />;
  return (
    <div ref={scroller} className="max-h-[max(16rem,100vh-25rem)] scroll-pt-8 overflow-y-auto rounded-b-lg">
      <table
        aria-label="Results by table and level"
        aria-rowcount={tables.length + 1}
        className="data-table table-fixed text-xs [&_td]:h-8"
      >
        <thead className="sticky top-0 z-10 bg-surface shadow-[0_1px_var(--color-line)]">
          <tr aria-rowindex={1}>
            <th className="w-1/4">Table</th>
            {levels.map((level) => (
              <th key={level} className="w-32">
                {levelLabels[level]}
              </th>
            ))}
            <th className="w-36 text-right">Partitions validated</th>
            <th>Remarks</th>
          </tr>
        </thead>
        <tbody onKeyDown={moveFocus}>
          {gap(first)}
          {tables.slice(first, end).map((table, index) => (
            <Row key={table.position} table={table} index={first + index} {...rest} />
          ))}
          {gap(tables.length - end)}
        </tbody>
      </table>
      {tables.length === 0 && <p className="py-10 text-center text-soft">No table matches the filter.</p>}
    </div>
  );
}
