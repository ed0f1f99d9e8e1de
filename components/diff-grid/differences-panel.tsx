'use client';

import { Columns3, Download, FileJson, FileSpreadsheet, Wrench, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counterOf, differenceLabels, type DifferenceType } from '@/lib/core/run/difference';
import type { Layout, RunSummary } from '@/lib/core/run/summary';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { Menu } from '../ui/menu';
import { DiffGrid } from './diff-grid';
import { countSelected, EVERYTHING, fixableTypes, NOTHING, type Selection } from './selection';

interface Props {
  run: RunSummary;
  layout: Layout;
  filter: DifferenceType | undefined;
  allColumns: boolean;
  /** Changes when a reconcile from this page has ended. */
  version: number;
  onView: (view: { type?: null; columns?: 'all' | null }) => void;
  /** Absent for a role that may not reconcile. */
  onReconcile?: (selection: Selection) => void;
  reconciling: boolean;
}

export function DifferencesPanel({
  run,
  layout,
  filter,
  allColumns,
  version,
  onView,
  onReconcile,
  reconciling,
}: Props): ReactNode {
  const [made, setMade] = useState({ selection: NOTHING, filter, version });
  // Ticked rows outlast a change of filter, but "all" meant the rows of its own filter.
  const selection =
    made.version !== version || (made.selection.all && made.filter !== filter) ? NOTHING : made.selection;
  const setSelection = (to: Selection): void => setMade({ selection: to, filter, version });
  const total = filter ? run[counterOf[filter]] : run.totalDifferences;
  const count = Math.min(total, run.options.maxGridRows);
  const types = fixableTypes(run, filter);
  const [selected, fixable] = [countSelected(run, selection, types), countSelected(run, EVERYTHING, types)];

  const every = layout.columns.map((_, index) => index);
  const differing =
    (filter ?? 'ROW_MISMATCH') === 'ROW_MISMATCH'
      ? every.filter((index) =>
          run.differencesByColumn.some(({ column }) => column === layout.columns[index]?.name),
        )
      : [];
  const narrows = differing.length > 0 && differing.length < every.length;
  const download = (format: string) => (): void =>
    location.assign(`/data-comparison/runs/${run.jobId}/export?format=${format}`);

  return (
    <section aria-labelledby="differences" className="card">
      <div className="flex h-12 items-center gap-2 border-b pr-2 pl-4">
        <h2 id="differences" className="font-semibold">
          Differences
        </h2>
        <span className="whitespace-nowrap text-soft tabular-nums">
          {count < total ? `the first ${formatCount(count)} of ${formatCount(total)}` : formatCount(total)}
        </span>
        {filter && (
          <button
            type="button"
            onClick={() => onView({ type: null })}
            className="flex cursor-pointer items-center gap-1 rounded-full bg-accent-tint px-2 py-0.5 text-xs whitespace-nowrap text-accent"
          >
            {differenceLabels[filter]} <X role="img" aria-label="Clear the filter" className="size-3" />
          </button>
        )}
        <span aria-live="polite" className="ml-auto whitespace-nowrap text-soft">
          {selected > 0 && `${selected === fixable ? 'All ' : ''}${formatCount(selected)} selected`}
        </span>
        {narrows && (
          <Button look="quiet" icon={Columns3} onClick={() => onView({ columns: allColumns ? null : 'all' })}>
            {allColumns ? 'Show only columns that differ' : `Show all ${every.length} columns`}
          </Button>
        )}
        <Menu
          label="Export"
          trigger={
            <Button look="quiet" icon={Download}>
              Export
            </Button>
          }
          items={[
            { label: 'CSV', icon: FileSpreadsheet, onSelect: download('csv') },
            { label: 'JSON Lines', icon: FileJson, onSelect: download('jsonl') },
          ]}
        />
        {onReconcile && (
          <Button
            look={selected > 0 ? 'primary' : 'plain'}
            icon={Wrench}
            disabled={fixable === 0}
            busy={reconciling}
            onClick={() => onReconcile(selection)}
          >
            Reconcile
          </Button>
        )}
      </div>
      {count === 0 ? (
        <p className="py-10 text-center text-soft">No difference of this type is left.</p>
      ) : (
        <>
          <DiffGrid
            key={filter}
            {...{ run, layout, filter, count }}
            version={`${version} ${run.totalDifferences} ${JSON.stringify(run.differencesByColumn)}`}
            shownColumns={narrows && !allColumns ? differing : every}
            selecting={onReconcile && { selection, onChange: setSelection }}
          />
          <p className="px-4 py-1.5 text-xs text-soft">
            Arrows move{onReconcile ? ', Space selects' : ''}, and Enter or a double click opens the full
            values.
          </p>
        </>
      )}
    </section>
  );
}
