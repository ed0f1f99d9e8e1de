'use client';

import { useEffect, useEffectEvent, useState } from 'react';
import type { Failure } from '@/lib/core/errors';
import type { ReconciliationView } from '@/lib/core/reconcile/request';
import { useResource } from '../ui/use-resource';

const untilEnded = (view: ReconciliationView | undefined): number | null => (view?.endedAt ? null : 300);

export interface Followed {
  result: ReconciliationView | undefined;
  failure: Failure | undefined;
  follow: (started: ReconciliationView | undefined) => void;
  /** Tells the page that the target is being written to. */
  announce: () => void;
}

/** Follows a reconciliation or preview to its end, whether or not its dialog stays open. */
export function useReconciliation(onWritten: () => void): Followed {
  const [started, follow] = useState<ReconciliationView>();
  const { data, failure } = useResource(
    started ? `/data-comparison/reconciliations/${started.reconciliationId}` : null,
    untilEnded,
  );
  const result = data ?? started;
  const wrote = result?.dryRun === false && result.endedAt !== null;
  const announce = useEffectEvent(onWritten);
  useEffect(() => {
    if (wrote) announce();
  }, [wrote]);
  return { result, failure, follow, announce: onWritten };
}
