'use client';

import { useState } from 'react';
import type { Failure } from '@/lib/core/errors';
import type { ReconciliationView } from '@/lib/core/reconcile/request';
import type { Page } from '@/lib/core/views';
import { useOnChange } from '../ui/use-change';
import { useRead } from '../ui/use-read';

const untilEnded = (view: ReconciliationView | undefined): number | false => (view?.endedAt ? false : 300);

function endsOf(page: Page<ReconciliationView> | undefined): (string | null)[] {
  return page?.items.flatMap((job) => [job, ...job.undos]).map(({ endedAt }) => endedAt) ?? [];
}

/** How often a list of reconciliations is read. */
export const every = (page: Page<ReconciliationView> | undefined): number =>
  endsOf(page).includes(null) ? 400 : 15_000;

/** Empty when no job or undo of the list has ended. */
export function newestEndOf(page: Page<ReconciliationView>): string {
  return endsOf(page).reduce<string>((newest, end) => (end && end > newest ? end : newest), '');
}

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
    { every: untilEnded },
  );
  const result = data ?? started;
  const wrote = result?.dryRun === false && result.endedAt !== null;
  useOnChange(wrote, () => wrote && onWritten());
  return { result, error, follow };
}
