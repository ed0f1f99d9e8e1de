'use client';

import { useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { ReconciliationView } from '@/lib/core/reconcile/request';
import type { RunSummary } from '@/lib/core/run/summary';
import type { Action } from '@/lib/core/views';
import type { Tolerate } from '../causes/cause-list';
import { DifferencesPanel } from '../diff-grid/differences-panel';
import { NO_FILTER, readFilter } from '../diff-grid/grid-filter';
import type { Offer } from '../diff-grid/selection';
import type { StopAction } from '../reconcile/cancel-button';
import { ReconcileDialog } from '../reconcile/reconcile-dialog';
import { Reconciliations, type UndoAction } from '../reconcile/reconciliations';
import { useReconciliation } from '../reconcile/use-reconciliation';
import { RunSummaryCard } from '../run-summary/run-summary';
import { useRefresh } from '../ui/use-read';
import { setAddress } from './use-runs';

export interface FixActions {
  reconcile: Action<object, ReconciliationView>;
  undo: UndoAction;
  stop: StopAction;
}

interface Props {
  run: RunSummary | undefined;
  /** Whose reconciliations are listed. */
  of: { entityId: string } | { jobId: string };
  superseded: boolean;
  /** Absent for a role that may not reconcile. */
  fixing?: FixActions;
  /** Starts the run again, with these options changed. Absent when no run can be started. */
  onRunAgain?: Tolerate;
  /** The run's own buttons. */
  children?: ReactNode;
}

/** One run from its verdict to its fixes: summary, causes, grid and reconciliations. */
export function RunResult({ run, of, superseded, fixing, onRunAgain, children }: Props): ReactNode {
  const address = useSearchParams();
  const filter = readFilter(address);
  const [ticked, setTicked] = useState<{ jobId: string; offer: Offer }>();
  const [version, setVersion] = useState(0);
  const refresh = useRefresh();
  function changed(): void {
    setVersion((before) => before + 1);
    refresh();
  }
  const followed = useReconciliation(changed);
  const { result } = followed;

  function openReconcile(jobId: string, offer: Offer): void {
    followed.follow(undefined);
    setTicked({ jobId, offer });
  }
  function closeReconcile(): void {
    if (result?.endedAt || result?.dryRun) followed.follow(undefined);
    else if (result) changed();
    setTicked(undefined);
  }
  // A filter belongs to its run, so the address names the run from then on.
  const view: typeof setAddress = (changes) =>
    setAddress({ ...('entityId' in of && { runId: run?.jobId }), ...changes });

  return (
    <>
      {run && (
        <RunSummaryCard
          {...{ run, superseded }}
          filter={filter.type}
          onFilter={(type) => view({ ...NO_FILTER, type: type ?? null })}
        >
          {children}
        </RunSummaryCard>
      )}
      {run?.layout && run.status === 'COMPLETED_WITH_WARNINGS' && run.found.totalDifferences > 0 && (
        <DifferencesPanel
          key={run.jobId}
          {...{ run, filter, version }}
          layout={run.layout}
          allColumns={address.get('columns') === 'all'}
          showFixed={address.has('fixed') ? address.get('fixed') === 'shown' : undefined}
          reconciling={result?.dryRun === false && result.jobId === run.jobId && result.endedAt === null}
          onView={view}
          onTolerate={onRunAgain}
          onReconcile={fixing && ((offer) => openReconcile(run.jobId, offer))}
        />
      )}
      <Reconciliations of={of} undo={fixing?.undo} stop={fixing?.stop} onEnded={changed} />
      {fixing && run && ticked?.jobId === run.jobId && (
        <ReconcileDialog
          {...{ run, followed, ...fixing }}
          offer={ticked.offer}
          onRunAgain={
            onRunAgain &&
            (() => {
              closeReconcile();
              onRunAgain({});
            })
          }
          onClose={closeReconcile}
        />
      )}
    </>
  );
}
