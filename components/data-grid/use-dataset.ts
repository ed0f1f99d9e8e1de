'use client';

import { useState } from 'react';
import type { RowFilter } from '@/lib/core/apps/marks';
import type { DatasetCount, DatasetRows } from '@/lib/core/apps/views';
import { countOf, formatCount } from '@/lib/core/wording';
import { withQuery } from '../apps/links';
import { useResource } from '../ui/use-resource';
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
  const rows = useResource<DatasetRows>(
    withQuery(`${path}/rows`, { ...query, snapshotId, limit, count: 'skip' }),
  );
  const [last, setLast] = useState(rows.data);
  if (rows.data && rows.data !== last) setLast(rows.data);
  const count = useResource<DatasetCount>(last ? withQuery(`${path}/count`, { snapshotId }) : null);
  return {
    page: rows.failure ? undefined : (rows.data ?? last),
    loading: !rows.data && !rows.failure,
    failure: rows.failure?.message,
    count: count.data,
    countFailure: count.failure?.message,
    reload() {
      rows.reload();
      count.reload();
    },
  };
}

export function keptNote({ kept }: DatasetRows): string | null {
  return (
    kept && `The snapshot keeps the first ${formatCount(kept.rows)} of these ${countOf(kept.of, 'row')}.`
  );
}
