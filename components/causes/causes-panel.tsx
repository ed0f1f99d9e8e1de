'use client';

import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/run/summary';
import { type FilterChange, type GridFilter, NO_FILTER } from '../diff-grid/grid-filter';
import { keptAll } from '../diff-grid/use-counts';
import { Button } from '../ui/button';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import { CauseList, type Tolerate } from './cause-list';
import { ColumnChart } from './column-chart';
import { KeyChart } from './key-chart';
import type { Findings } from './use-findings';

interface Props {
  run: RunSummary;
  findings: Findings;
  filter: GridFilter;
  onFilter: (change: FilterChange) => void;
  onTolerate?: Tolerate;
}

/** Why the rows differ, and where. Each sentence and each bar filters the grid. */
export function CausesPanel({
  run,
  findings: { causes, breakdown },
  filter,
  onFilter,
  onTolerate,
}: Props): ReactNode {
  const failure = causes.error ?? breakdown.error;
  // The grid says so itself when the policy denies the table.
  if (causes.data?.total === 0 || failure?.code === 'PermissionDenied') return null;
  const capped = run.errorCode === 'DIFFERENCE_LIMIT_REACHED';
  const chooseGroup = (group: string | null): void => onFilter({ ...NO_FILTER, group });
  const spread = breakdown.data?.spans.length ? breakdown.data : undefined;
  return (
    <section aria-labelledby="causes" className="card flex overflow-hidden">
      <div className="min-w-0 flex-1">
        <div className="flex items-baseline gap-2 border-b px-4 py-2">
          <h2 id="causes" className="font-semibold">
            Causes
          </h2>
          <span className="text-xs text-soft">
            {capped
              ? 'Of the differences found before the limit'
              : keptAll(run)
                ? 'Checked against the values of every row'
                : 'Of the differences that were kept'}
          </span>
        </div>
        {failure && (
          <Note kind="error" className="m-3">
            The causes could not be read. {failure.message}{' '}
            <Button
              className="ml-2"
              onClick={() => [causes, breakdown].forEach(({ refetch }) => void refetch())}
            >
              Try again
            </Button>
          </Note>
        )}
        {causes.data ? (
          <CauseList
            causes={causes.data.items}
            chosen={filter.group}
            onChoose={chooseGroup}
            onTolerate={onTolerate}
          />
        ) : (
          !failure && <Loading>Reading the causes</Loading>
        )}
      </div>
      {(spread || run.differencesByColumn.length > 0) && (
        <div className="grid w-[clamp(20rem,32%,30rem)] shrink-0 grid-cols-1 content-start gap-3 border-l px-4 py-2.5">
          {run.differencesByColumn.length > 0 && (
            <ColumnChart
              counts={run.differencesByColumn}
              chosen={filter.column}
              onChoose={(column) => onFilter({ ...NO_FILTER, column })}
            />
          )}
          {spread && (
            <KeyChart breakdown={spread} capped={capped} chosen={filter.group} onChoose={chooseGroup} />
          )}
        </div>
      )}
    </section>
  );
}
