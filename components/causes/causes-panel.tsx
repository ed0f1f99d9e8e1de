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
import { RecurrenceChips } from './recurrence-chips';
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
  const capped = run.errorCode === 'DIFFERENCE_LIMIT_REACHED';
  const chooseGroup = (group: string | null): void => onFilter({ ...NO_FILTER, group });
  const spread = breakdown.data?.spans.length ? breakdown.data : undefined;
  const marks = breakdown.data?.recurrences ?? [];
  return (
    <section aria-label="Causes">
      {marks.length > 0 && (
        <RecurrenceChips
          marks={marks}
          chosen={filter.recurrence}
          onChoose={(recurrence) => onFilter({ recurrence })}
        />
      )}
      {(capped || !keptAll(run)) && (
        <p className="border-b px-4 py-2 text-xs text-soft">
          Of the differences {capped ? 'found before the limit' : 'that were kept'}
        </p>
      )}
      {causes.data?.total === 0 && <p className="p-4 text-soft">This run has no causes to show.</p>}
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
          closed={run.acceptedCount > 0 ? 'Fixed or accepted' : 'Fixed'}
          onChoose={chooseGroup}
          onTolerate={onTolerate}
        />
      ) : (
        !failure && <Loading>Reading the causes</Loading>
      )}
      {(spread || run.differencesByColumn.length > 0) && (
        <div className="grid grid-cols-1 gap-4 px-4 py-3">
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
