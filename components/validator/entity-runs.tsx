'use client';

import { Play, RotateCw, ScanSearch, Square, StepForward, Trash2 } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { ReconciliationView } from '@/lib/core/reconcile/request';
import { differenceTypes } from '@/lib/core/run/difference';
import { isActive, type RunSummary } from '@/lib/core/run/summary';
import type { Action, EntityView, Page, PipelineView } from '@/lib/core/views';
import { DifferencesPanel } from '../diff-grid/differences-panel';
import type { Selection } from '../diff-grid/selection';
import { ReconcileDialog } from '../reconcile/reconcile-dialog';
import { ReconcileResult } from '../reconcile/reconcile-result';
import { useReconciliation } from '../reconcile/use-reconciliation';
import { RunHistory } from '../run-history/run-history';
import { OptionsDialog } from '../run-options/options-dialog';
import { blankDraft, draftOfRun, type RunDraft, toRequest } from '../run-options/run-draft';
import { RunSummaryCard } from '../run-summary/run-summary';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { Menu } from '../ui/menu';
import { Note } from '../ui/note';
import { EmptyState, Loading } from '../ui/states';
import { useAction } from '../ui/use-action';
import { setAddress, useRuns } from './use-runs';

export interface RunActions {
  start: Action<object, { jobId: string }>;
  cancel: Action<object, { jobId: string }>;
  resume: Action<object, { jobId: string }>;
  reconcile: Action<object, ReconciliationView>;
  remove: Action<object>;
}

interface Props {
  pipeline: PipelineView;
  entity: EntityView;
  initialRuns: Page<RunSummary>;
  actions: RunActions;
  /** Only decides what is shown: the server checks the role on every action. */
  may: { run: boolean; reconcile: boolean };
  /** Draws the top of the page around the Validate button. */
  header: (button: ReactNode) => ReactNode;
}

type Open =
  | { dialog: 'options'; draft: RunDraft }
  | { dialog: 'reconcile'; selection: Selection }
  | { dialog: 'delete' };

export function EntityRuns({ pipeline, entity, initialRuns, actions, may, header }: Props): ReactNode {
  const runs = useRuns(entity.id, initialRuns);
  const address = useSearchParams();
  const [open, setOpen] = useState<Open>();
  const [reconciled, setReconciled] = useState(0);
  const run = runs.selected;
  const filter = differenceTypes.find((type) => type === address.get('type'));
  const running = runs.latest !== undefined && isActive(runs.latest.status);
  const close = (): void => setOpen(undefined);

  const followed = useReconciliation(() => {
    setReconciled(reconciled + 1);
    runs.reload();
  });
  const writing =
    followed.result?.dryRun === false && followed.result.jobId === run?.jobId ? followed.result : undefined;

  function openReconcile(selection: Selection): void {
    followed.follow(undefined);
    setOpen({ dialog: 'reconcile', selection });
  }
  function closeReconcile(): void {
    if (followed.result?.endedAt || followed.result?.dryRun) followed.follow(undefined);
    close();
  }
  function show(runId: string | null): void {
    close();
    setAddress({ pipelineId: pipeline.id, entityId: entity.id, runId, type: null });
    runs.reload();
  }
  const direct = useAction(
    (call: () => ReturnType<RunActions['start']>) => call(),
    ({ jobId }) => show(jobId),
  );

  const validate = may.run && (
    <Button
      look="primary"
      icon={Play}
      disabled={running}
      title={running ? 'This entity is being validated' : undefined}
      onClick={() => setOpen({ dialog: 'options', draft: blankDraft(entity) })}
    >
      Validate
    </Button>
  );
  const buttonsOf = (shown: RunSummary): ReactNode => {
    const { jobId } = shown;
    // One button plays both parts, so that it keeps the focus when the run ends.
    const main = isActive(shown.status)
      ? {
          icon: Square,
          children: 'Cancel run',
          onClick: () => direct.submit(() => actions.cancel({ jobId })),
        }
      : {
          icon: RotateCw,
          children: 'Run again',
          disabled: running,
          onClick: () => setOpen({ dialog: 'options', draft: draftOfRun(entity, shown) }),
        };
    return (
      <>
        {shown.resumable && (
          <Button
            icon={StepForward}
            disabled={running}
            busy={direct.busy}
            onClick={() => direct.submit(() => actions.resume({ jobId }))}
          >
            Resume
          </Button>
        )}
        <Button {...main} />
        <Menu
          label="Run actions"
          items={[
            may.reconcile &&
              !isActive(shown.status) && {
                label: 'Delete run',
                icon: Trash2,
                danger: true,
                onSelect: () => setOpen({ dialog: 'delete' }),
              },
          ]}
        />
      </>
    );
  };

  return (
    <div className="grid grid-cols-1 gap-4">
      {header(validate)}
      <Note kind="error">{direct.message ?? runs.failure?.message}</Note>
      {runs.loading && <Loading>Reading the run</Loading>}
      {!runs.latest && !runs.loading && (
        <EmptyState icon={ScanSearch} title={`${entity.sourceTable} has not been validated yet`}>
          {may.run
            ? 'Validate reads both tables and lists every row that differs. It writes nothing.'
            : 'Its runs will show here once an Operator has started one.'}
        </EmptyState>
      )}
      {run && (
        <RunSummaryCard
          run={run}
          superseded={runs.latest?.jobId !== run.jobId}
          filter={filter}
          onFilter={(type) => setAddress({ runId: run.jobId, type: type ?? null })}
        >
          {may.run && buttonsOf(run)}
        </RunSummaryCard>
      )}
      {writing && open?.dialog !== 'reconcile' && (
        <section aria-label="Reconciliation" className="card grid gap-3 p-4">
          <ReconcileResult result={writing} />
        </section>
      )}
      {run?.layout && run.status === 'COMPLETED_WITH_WARNINGS' && run.totalDifferences > 0 && (
        <DifferencesPanel
          key={run.jobId}
          {...{ run, filter }}
          layout={run.layout}
          allColumns={address.get('columns') === 'all'}
          version={reconciled}
          reconciling={writing?.endedAt === null}
          onView={setAddress}
          onReconcile={may.reconcile ? openReconcile : undefined}
        />
      )}
      {runs.latest && (
        <RunHistory
          runs={runs.history}
          offset={runs.offset}
          selectedId={run?.jobId}
          onSelect={show}
          onPage={runs.setOffset}
        />
      )}

      {open?.dialog === 'options' && (
        <OptionsDialog
          {...{ pipeline, entity }}
          initial={open.draft}
          start={actions.start}
          onStarted={show}
          onClose={close}
        />
      )}
      {open?.dialog === 'reconcile' && run && (
        <ReconcileDialog
          {...{ run, filter }}
          selection={open.selection}
          reconcile={actions.reconcile}
          followed={followed}
          onRunAgain={() => {
            closeReconcile();
            direct.submit(() => actions.start(toRequest(entity, draftOfRun(entity, run), undefined)));
          }}
          onClose={closeReconcile}
        />
      )}
      {open?.dialog === 'delete' && run && (
        <ConfirmDialog
          title="Delete this run?"
          label="Delete"
          action={() => actions.remove({ jobId: run.jobId })}
          onClose={close}
          onDone={() => show(null)}
        >
          Its differences go with it. The record of what was reconciled is kept.
        </ConfirmDialog>
      )}
    </div>
  );
}
