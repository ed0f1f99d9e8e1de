'use client';

import { Tabs } from 'radix-ui';
import type { ReactNode } from 'react';
import type { TableDetail, TableResult } from '@/lib/core/workflow/results';
import { groupOf, levelLabels, levels } from '@/lib/core/workflow/verdict';
import { Dialog } from '../ui/dialog';
import { Note } from '../ui/note';
import { Plain } from '../ui/plain';
import { Loading } from '../ui/states';
import { useOnChange } from '../ui/use-change';
import { useRead, useRefresh } from '../ui/use-read';
import { MetricsPanel, PartitionsPanel, SchemaPanel } from './check-panels';
import { ResultLabel } from './result-label';
import { RowsPanel } from './rows-panel';

const PANELS = { schema: SchemaPanel, metrics: MetricsPanel, rows: RowsPanel, partitions: PartitionsPanel };
const TABS = [...levels, 'partitions'] as const;

function describe({
  sourceTable,
  targetTable,
  objectType,
  indexColumns,
  partitionColumns,
}: TableDetail): string {
  return [
    sourceTable &&
      `${objectType === 'VIEW' ? 'View' : 'Table'} ${sourceTable} → ${targetTable ?? 'no target'}`,
    indexColumns.length > 0 && `Key: ${indexColumns.join(', ')}`,
    partitionColumns.length > 0 && `Partitioned by ${partitionColumns.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

interface Props {
  workflowId: string;
  table: TableResult;
  /** From the address. Without it, the dialog opens on the deepest level that failed. */
  tab: string | null;
  onTab: (tab: string) => void;
  onClose: () => void;
}

export function TableDialog({ workflowId, table, tab, onTab, onClose }: Props): ReactNode {
  const route = `/api/workflows/${workflowId}/tables/${table.position}`;
  const every = table.state === 'DONE' ? undefined : 2000;
  const { data: detail, error } = useRead<TableDetail>(route, { every });
  useOnChange(table.state, useRefresh(route));
  const shown =
    TABS.find((one) => one === tab) ??
    levels.findLast((level) => table[level] === 'FAILURE') ??
    levels.find((level) => table[level] !== null);
  return (
    <Dialog
      size="large"
      steady
      title={table.name}
      description={(detail && describe(detail)) || 'Results at each level'}
      error={error?.message}
      onClose={onClose}
    >
      <div
        tabIndex={table.error !== null || table.notes.length > 1 ? 0 : undefined}
        className="grid max-h-48 shrink-0 gap-2 overflow-y-auto px-5 -outline-offset-2 *:last:mb-2"
      >
        <Note kind="warning">
          {table.error !== null && (
            <>
              {groupOf(table) === 'errors' && <b className="font-semibold">Task error, not a mismatch. </b>}
              <Plain>{table.error}</Plain>
            </>
          )}
        </Note>
        <Note kind="info">
          {table.notes.length > 0 &&
            table.notes.map((note) => (
              <p key={note}>
                <Plain>{note}</Plain>
              </p>
            ))}
        </Note>
      </div>
      <Tabs.Root value={shown} onValueChange={onTab} className="flex min-h-0 flex-1 flex-col">
        <Tabs.List aria-label="Levels" className="flex gap-6 border-b px-5">
          {TABS.map((one) => (
            <Tabs.Trigger
              key={one}
              value={one}
              className="-mb-px flex cursor-pointer items-center gap-2 border-b-2 border-transparent py-2 text-soft data-[state=active]:border-accent data-[state=active]:text-ink"
            >
              <span className="font-medium">{one === 'partitions' ? 'Partitions' : levelLabels[one]}</span>{' '}
              {one !== 'partitions' && (
                <span className="flex text-xs">
                  <ResultLabel result={table[one]} />
                </span>
              )}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {TABS.map((one) => {
          const Panel = PANELS[one];
          return (
            <Tabs.Content
              key={one}
              value={one}
              className="min-h-0 flex-1 overflow-auto px-2 -outline-offset-2"
            >
              {one !== 'partitions' && table[one] === null ? (
                <p className="py-10 text-center text-soft">This level is off for this table.</p>
              ) : detail ? (
                <Panel {...{ route, detail, every }} />
              ) : (
                !error && <Loading>Loading the results</Loading>
              )}
            </Tabs.Content>
          );
        })}
      </Tabs.Root>
    </Dialog>
  );
}
