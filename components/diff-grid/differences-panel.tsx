'use client';

import { Columns3, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counterOf, differenceLabels } from '@/lib/core/run/difference';
import { MAX_LISTED } from '@/lib/core/run/options';
import type { DifferenceView, Layout, RunSummary } from '@/lib/core/run/summary';
import type { Page } from '@/lib/core/views';
import { formatCount } from '@/lib/core/wording';
import type { Tolerate } from '../causes/cause-list';
import { CausesPanel } from '../causes/causes-panel';
import { useFindings } from '../causes/use-findings';
import { Button } from '../ui/button';
import { Note } from '../ui/note';
import { request } from '../ui/rest';
import { Loading } from '../ui/states';
import { useAction } from '../ui/use-action';
import { useOnChange } from '../ui/use-change';
import { useRead, useRefresh } from '../ui/use-read';
import { DiffGrid } from './diff-grid';
import { FilterBar } from './filter-bar';
import { type FilterChange, type GridFilter, isNarrow, queryOf } from './grid-filter';
import { EVERYTHING, NOTHING, type Offer, rowsOf, spelledOut } from './selection';

type Ids = Page<Pick<DifferenceView, 'id' | 'differenceType'>>;

interface Props {
  run: RunSummary;
  layout: Layout;
  filter: GridFilter;
  allColumns: boolean;
  /** Changes when a reconcile from this page has ended. */
  version: number;
  onView: (view: FilterChange & { columns?: 'all' | null }) => void;
  onTolerate?: Tolerate;
  /** Absent for a role that may not reconcile. */
  onReconcile?: (offer: Offer) => void;
  reconciling: boolean;
}

/** A run's causes, and the grid that they filter. */
export function DifferencesPanel(props: Props): ReactNode {
  const { run, layout, filter, allColumns, version, onView, onTolerate, onReconcile, reconciling } = props;
  const stored = `${version} ${run.totalDifferences} ${JSON.stringify(run.differencesByColumn)}`;
  useOnChange(stored, useRefresh(`/data-comparison/runs/${run.jobId}/`));
  const findings = useFindings(run.jobId);
  const cause = findings.causes.data?.items.find(({ id }) => id === filter.group);
  const [query, narrow] = [queryOf(filter), isNarrow(filter)];
  const route = `/data-comparison/runs/${run.jobId}/differences`;
  const counted = useRead<Ids>(narrow ? `${route}/ids?${query}&limit=1` : null);
  const total = narrow
    ? counted.data?.total
    : filter.type
      ? run[counterOf[filter.type]]
      : run.totalDifferences;
  const count = Math.min(total ?? 0, run.options.maxGridRows ?? Infinity);

  const size = run.totalDifferences;
  const [made, setMade] = useState({ selection: NOTHING, query, version, size });
  // Ticked rows outlast a change of filter, but "all" meant the rows that its own filter showed then.
  const lapsed =
    made.version !== version || (made.selection.all && (made.query !== query || size > made.size));
  if (lapsed) setMade({ selection: NOTHING, query, version, size });
  const selection = lapsed ? NOTHING : made.selection;
  const fixable = Math.min(rowsOf(run, EVERYTHING, cause?.differenceType ?? filter.type).total, total ?? 0);
  const selected =
    narrow && selection.all
      ? Math.max(0, fixable - selection.rows.size)
      : rowsOf(run, selection, filter.type).total;

  /** A reconcile knows no filter but the type, so the rows of any other are `listed`, and named one by one. */
  function offer(listed?: Ids): void {
    const all = rowsOf(run, listed ? spelledOut(EVERYTHING, listed.items) : EVERYTHING, filter.type);
    const ticked = rowsOf(
      run,
      listed && selection.all ? spelledOut(selection, listed.items) : selection,
      filter.type,
    );
    const within = listed
      ? ' under this filter'
      : filter.type
        ? ` under ${differenceLabels[filter.type]}`
        : all.total < size
          ? ' that can be fixed'
          : '';
    const chosen =
      selection.all && selection.rows.size === 0 ? 'all' : ticked.total > 0 ? 'ticked' : undefined;
    onReconcile?.({ ticked, all, within, chosen });
  }
  const naming = useAction(() => request<Ids>(`${route}/ids?${query}&limit=${MAX_LISTED}`), offer);

  const every = layout.columns.map((_, index) => index);
  const wanted =
    (cause?.differenceType ?? filter.type ?? 'ROW_MISMATCH') !== 'ROW_MISMATCH'
      ? []
      : (cause?.columns ??
        (filter.column ? [filter.column] : run.differencesByColumn.map(({ column }) => column)));
  const differing = every.filter((index) => wanted.includes(layout.columns[index]?.name ?? ''));
  const narrows = differing.length > 0 && differing.length < every.length;

  return (
    <>
      <CausesPanel {...{ run, findings, filter, onTolerate }} onFilter={onView} />
      <section aria-labelledby="differences" className="card">
        <div className="flex min-h-12 flex-wrap items-center gap-2 border-b py-1.5 pr-2 pl-4">
          <h2 id="differences" className="font-semibold">
            Differences
          </h2>
          <span className="whitespace-nowrap text-soft tabular-nums">
            {total !== undefined &&
              `${count < total ? `the first ${formatCount(count)} of ` : ''}${formatCount(total)}`}
          </span>
          <FilterBar {...{ filter, cause }} breakdown={findings.breakdown.data} onFilter={onView} />
          <div className="ml-auto flex items-center gap-2">
            <span aria-live="polite" className="whitespace-nowrap text-soft">
              {selected > 0 &&
                `${selected === fixable && (selection.all || query === '') ? 'All ' : ''}${formatCount(selected)} selected`}
            </span>
            {narrows && (
              <Button
                look="quiet"
                icon={Columns3}
                onClick={() => onView({ columns: allColumns ? null : 'all' })}
              >
                {allColumns ? 'Show only columns that differ' : `Show all ${every.length} columns`}
              </Button>
            )}
            {onReconcile && (
              <Button
                look={selected > 0 ? 'primary' : 'plain'}
                icon={Wrench}
                disabled={selected === 0 && (fixable === 0 || selection.all)}
                busy={reconciling || naming.busy}
                onClick={() => (narrow ? naming.submit(undefined) : offer())}
              >
                Reconcile
              </Button>
            )}
          </div>
        </div>
        <Note kind="error" className="m-4">
          {naming.message ?? counted.error?.message}
        </Note>
        {total === undefined ? (
          !counted.error && (
            <div className="h-80">
              <Loading>Finding the rows</Loading>
            </div>
          )
        ) : count === 0 ? (
          <p className="py-10 text-center text-soft">No such difference is left.</p>
        ) : (
          <>
            <DiffGrid
              key={query}
              {...{ run, layout, count }}
              route={`${route}?${query}`}
              marked={Boolean(findings.breakdown.data?.recurrences.length)}
              shownColumns={narrows && !allColumns ? differing : every}
              selecting={
                onReconcile && {
                  selection,
                  onChange: (to) => setMade({ selection: to, query, version, size }),
                }
              }
            />
            <p className="px-4 py-1.5 text-xs text-soft">
              Arrows move{onReconcile ? ', Space selects' : ''}, and Enter or a double click opens the full
              values.
            </p>
          </>
        )}
      </section>
    </>
  );
}
