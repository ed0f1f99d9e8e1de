'use client';

import { type ReactNode, useState } from 'react';
import { type AppPage, type Dataset, markedDataset } from '@/lib/core/apps/definition';
import type { QueryResult } from '@/lib/core/apps/views';
import { countOf } from '@/lib/core/wording';
import { withQuery } from '../apps/links';
import { FindingsLine } from '../data-grid/findings-line';
import { MarkedGrid } from '../data-grid/marked-grid';
import { GridFooter } from '../data-grid/grid-footer';
import { ResultGrid } from '../data-grid/result-grid';
import { keptNote, useDataset } from '../data-grid/use-dataset';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import { useRead } from '../ui/use-read';
import { BarChart } from './bar-chart';

const SIZE = 50;

function Waiting({ failure }: { failure: string | undefined }): ReactNode {
  if (!failure) return <Loading>Reading…</Loading>;
  return (
    <Note kind="error" className="m-3">
      {failure}
    </Note>
  );
}

export function ResultWidget({
  label,
  path,
  chart,
}: {
  label: string;
  path: string;
  chart?: boolean;
}): ReactNode {
  const { data, error } = useRead<QueryResult>(path);
  if (!data) return <Waiting failure={error?.message} />;
  return (
    <>
      <Note kind="warning" className="m-3">
        {data.leftOut
          ? `${countOf(data.leftOut, 'cell is', 'cells are')} left out of the ${data.columns[1]}. Only plain numbers count, such as 1234.5.`
          : undefined}
      </Note>
      {chart ? (
        <BarChart label={label} result={data} />
      ) : (
        <ResultGrid label={label} result={data} className="max-h-96" />
      )}
    </>
  );
}

function DatasetWidget({
  label,
  datasetId,
  snapshotId,
}: {
  label: string;
  datasetId: string;
  snapshotId?: string;
}): ReactNode {
  const [offset, setOffset] = useState(0);
  const { page, failure, count, countFailure } = useDataset(datasetId, snapshotId, SIZE, { offset });
  if (!page) return <Waiting failure={failure} />;
  return (
    <>
      <FindingsLine warningsOnly checks={page.checks} {...{ count, countFailure }} />
      <MarkedGrid key={offset} {...{ label, page }} className="max-h-96" />
      {page.items.length === 0 && <p className="py-8 text-center text-soft">No rows.</p>}
      <GridFooter
        offset={offset}
        size={SIZE}
        shown={page.items.length}
        more={page.more}
        total={page.total ?? count?.total}
        onOffset={setOffset}
      >
        {keptNote(page)}
      </GridFooter>
    </>
  );
}

interface Props {
  page: AppPage;
  datasets: Dataset[];
  /** The version whose kept rows to show in place of the live ones. */
  snapshotId?: string;
  controls?: (index: number) => ReactNode;
}

export function Widgets({ page, datasets, snapshotId, controls }: Props): ReactNode {
  if (page.widgets.length === 0)
    return <p className="card py-10 text-center text-soft">This page has no widgets.</p>;
  return page.widgets.map((widget, index) => {
    const label = widget.title || widget.source;
    const dataset = markedDataset(widget, datasets);
    return (
      <div
        key={JSON.stringify([page.id, index, widget, snapshotId])}
        role="group"
        aria-label={label}
        className="card mb-4"
      >
        <div className="flex h-10 items-center border-b pr-1 pl-3">
          <h2 className="flex-1 truncate font-semibold">{label}</h2>
          {controls?.(index)}
        </div>
        {dataset ? (
          <DatasetWidget {...{ label, snapshotId }} datasetId={dataset.id} />
        ) : (
          <ResultWidget
            label={label}
            chart={widget.type === 'bar_chart'}
            path={withQuery(`/api/pages/${page.id}/widgets/${index}`, { snapshotId })}
          />
        )}
      </div>
    );
  });
}
