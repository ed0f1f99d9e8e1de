'use client';

import { useState } from 'react';
import type { Failure } from '@/lib/core/errors';
import type { ReconciliationView } from '@/lib/core/reconcile/request';
import { useOnChange } from '../ui/use-change';
import { useRead } from '../ui/use-read';

const every = (view: ReconciliationView | undefined): number | false => (view?.endedAt ? false : 300);

export interface Followed {
  result: ReconciliationView | undefined;
  error: Failure | null;
  follow: (started: ReconciliationView | undefined) => void;
}

/** Follows a reconciliation or preview to its end, whether or not its dialog stays open. */
export function useReconciliation(onWritten: () => void): Followed {
  const [started, follow] = useState<ReconciliationView>();
  const { data, error } = useRead(
    started ? `/data-comparison/reconciliations/${started.reconciliationId}` : null,
    { every },
  );
  const result = data ?? started;
  const wrote = result?.dryRun === false && result.endedAt !== null;
  useOnChange(wrote, () => wrote && onWritten());
  return { result, error, follow };
}
