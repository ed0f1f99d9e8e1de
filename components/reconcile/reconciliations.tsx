'use client';

import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type ReconciliationView, writtenCount } from '@/lib/core/reconcile/request';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Badge, Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Plain } from '../ui/plain';
import { Loading } from '../ui/states';
import { Time } from '../ui/time';
import { useOnChange } from '../ui/use-change';
import { useRead } from '../ui/use-read';
import { CancelButton } from './cancel-button';
import { JobProgress } from './reconcile-result';
import { UndoDialog } from './undo-dialog';
import { UndoResult } from './undo-result';
import { every, newestEndOf } from './use-reconciliation';

const PAGE = 10;

interface Props {
  /** Empty for all of them. */
  of: { pipelineId?: string; entityId?: string; jobId?: string };
  mayFix: boolean;
  /** It has a place of its own, so it needs no card, and says when there is nothing. */
  bare?: boolean;
  /** A job has ended, so the runs on the page have changed. */
  onEnded?: () => void;
}

/** What has been written to targets, each with its undo. It outlives runs, entities and pipelines. */
export function Reconciliations({ of, mayFix, bare, onEnded }: Props): ReactNode {
  const [undoing, setUndoing] = useState<ReconciliationView>();
  const [offset, setOffset] = useState(0);
  const { data, error } = useRead(
    `/data-comparison/reconciliations?${new URLSearchParams(of)}&limit=${PAGE}&offset=${offset}`,
    { every },
  );

  const newestEnd = data && newestEndOf(data);
  useOnChange(newestEnd, (before) => before !== undefined && newestEnd && newestEnd > before && onEnded?.());

  const failure = (
    <Note kind="error">{error && `The reconciliations could not be read. ${error.message}`}</Note>
  );
  if (!bare && !data?.total) return failure;
  return (
    <section aria-label="Reconciliations" className={bare ? undefined : 'card'}>
      {!bare && <h2 className="border-b px-4 py-3 font-semibold">Reconciliations</h2>}
      {failure}
      {!data && !error && <Loading>Reading the reconciliations</Loading>}
      {data?.total === 0 && <p className="p-4 text-soft">Nothing has been reconciled yet.</p>}
      <ul className="divide-y">
        {data?.items.map((job) => (
          <Entry key={job.id} job={job} onUndo={mayFix ? () => setUndoing(job) : undefined} />
        ))}
      </ul>
      <div className="flex min-h-10 flex-wrap items-center justify-end border-t px-4 empty:hidden">
        {Object.keys(of).length > 0 && (
          <Link href="/reconciliations" className="link mr-auto text-xs">
            All reconciliations
          </Link>
        )}
        <Pager size={PAGE} offset={offset} total={data?.total ?? 0} onChange={setOffset} />
      </div>
      {undoing && <UndoDialog job={undoing} onClose={() => setUndoing(undefined)} />}
    </section>
  );
}

function Entry({ job, onUndo }: { job: ReconciliationView; onUndo?: () => void }): ReactNode {
  const [latest] = job.undos;
  const counts = Object.entries({
    inserted: job.insertedCount,
    updated: job.updatedCount,
    deleted: job.deletedCount,
    skipped: job.skippedCount,
  }).flatMap(([word, count]) => (count > 0 ? [`${formatCount(count)} ${word}`] : []));
  return (
    <li className="grid gap-2 px-4 py-2">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1 wrap-anywhere">
          <span className="mr-2 font-medium">
            {counts.join(', ') || (job.endedAt ? 'Nothing written' : job.settlesAt ? 'Settling' : 'Starting')}
          </span>
          {job.status === 'FAILED' && <Badge warning>Failed</Badge>}
          {job.status === 'CANCELLED' && <Badge warning>Cancelled</Badge>}{' '}
          {latest?.status === 'COMPLETED' && (
            <Badge warning={latest.skippedCount > 0}>
              {latest.skippedCount > 0 ? 'Partly undone' : 'Undone'}
            </Badge>
          )}
          <p className="text-xs text-soft">
            <span className="font-mono text-ink">{job.targetTable}</span> on {job.targetName} ·{' '}
            <Time value={job.startedAt} /> · {job.startedBy}
            {job.jobId === null && ' · Its run has been deleted'}
            {job.beforeImagesExpired && ' · Its before-images have passed their retention'}
          </p>
        </div>
        {onUndo && <CancelButton job={latest ?? job} />}
        {onUndo && job.undoable && (
          <Button icon={Undo2} onClick={onUndo}>
            {latest ? 'Undo the rest' : 'Undo'}
          </Button>
        )}
      </div>
      <JobProgress
        label="Reconciliation progress"
        job={job}
        handled={writtenCount(job) + job.skippedCount + job.resolvedCount}
      />
      {job.errorMessage && (
        <p className="text-xs wrap-anywhere text-soft">
          <Plain>{job.errorMessage}</Plain>
        </p>
      )}
      {job.notices.flatMap(({ code, detail }) =>
        code === 'CASCADE_NOT_UNDONE' ? (
          <p key={detail} className="text-xs text-warn">
            <Plain>{detail}</Plain>
          </p>
        ) : (
          []
        ),
      )}
      {latest && <UndoResult undo={latest} />}
    </li>
  );
}
