'use client';

import type { RowFilter } from '@/lib/core/apps/marks';
import type { DatasetCount, DatasetRows } from '@/lib/core/apps/views';
import { countOf, formatCount } from '@/lib/core/wording';
import { withQuery } from '../apps/links';
import { useRead, useRefresh } from '../ui/use-read';
import type { Sort } from './marked-grid';

export type RowQuery = RowFilter & Sort & { offset?: number };

interface DatasetState {
  /** While the next rows load, the last stay. */
  page: DatasetRows | undefined;
  loading: boolean;
  failure: string | undefined;
  count: DatasetCount | undefined;
  countFailure: string | undefined;
  reload: () => void;
}

/** The rows and the count are two reads, so that a slow count never holds the rows up. */
export function useDataset(
  datasetId: string,
  snapshotId: string | undefined,
  limit: number,
  query: RowQuery,
): DatasetState {
  const path = `/api/datasets/${datasetId}`;
  const rows = useRead<DatasetRows>(
    withQuery(`${path}/rows`, { ...query, snapshotId, limit, count: 'skip' }),
    { keep: true },
  );
  const count = useRead<DatasetCount>(rows.data ? withQuery(`${path}/count`, { snapshotId }) : null);
  return {
    page: rows.error ? undefined : rows.data,
    loading: rows.isPending || rows.isPlaceholderData,
    failure: rows.error?.message,
    count: count.data,
    countFailure: count.error?.message,
    reload: useRefresh(path),
  };
}

export function keptNote({ kept }: DatasetRows): string | null {
  return (
    kept && `The snapshot keeps the first ${formatCount(kept.rows)} of these ${countOf(kept.of, 'row')}.`
  );
}
