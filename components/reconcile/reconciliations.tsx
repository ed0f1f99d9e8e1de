'use client';

import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  type ReconciliationView,
  undoOptionsSchema,
  type UndoView,
  writtenCount,
} from '@/lib/core/reconcile/request';
import type { Action, Page } from '@/lib/core/views';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { Badge, Note } from '../ui/note';
import { Pager } from '../ui/pager';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { useOnChange } from '../ui/use-change';
import { useRead } from '../ui/use-read';
import { CancelButton, type StopAction } from './cancel-button';
import { JobProgress } from './reconcile-result';
import { UndoResult } from './undo-result';

export type UndoAction = Action<object, UndoView>;

export const UNDO_HINT =
  'Puts the rows back as they were. Rows that have changed since are skipped and listed.';

const PAGE = 3;

function jobsOf(page: Page<ReconciliationView> | undefined): (ReconciliationView | UndoView)[] {
  return page?.items.flatMap((job) => [job, ...job.undos]) ?? [];
}

const every = (page: Page<ReconciliationView> | undefined): number =>
  jobsOf(page).some(({ endedAt }) => endedAt === null) ? 400 : 15_000;

/** The choices that an undo's refusals name. They are shown beneath the button that gives them. */
function consentsAsked(undo: UndoView | undefined): string[] {
  const refusals = [undo?.errorMessage, ...(undo?.skipped ?? []).map(({ reason }) => reason)];
  return Object.keys(undoOptionsSchema.shape).filter((name) => refusals.some((text) => text?.includes(name)));
}

interface Props {
  of: { entityId: string } | { jobId: string };
  /** Absent for a role that may not undo. */
  undo?: UndoAction;
  stop?: StopAction;
  /** A job has ended, so the runs on the page have changed. */
  onEnded: () => void;
}

/** What has been written to an entity's target, whichever run is shown, each with its undo. */
export function Reconciliations({ of, undo, stop, onEnded }: Props): ReactNode {
  const [offset, setOffset] = useState(0);
  const { data, error } = useRead(
    `/data-comparison/reconciliations?${new URLSearchParams(of)}&limit=${PAGE}&offset=${offset}`,
    { every },
  );

  const newestEnd =
    data &&
    jobsOf(data).reduce((newest, { endedAt }) => (endedAt && endedAt > newest ? endedAt : newest), '');
  useOnChange(newestEnd, (before) => before !== undefined && newestEnd && newestEnd > before && onEnded());

  if (!data?.total)
    return <Note kind="error">{error && `The reconciliations could not be read. ${error.message}`}</Note>;
  return (
    <section aria-labelledby="reconciliations" className="card">
      <div className="flex h-11 items-center justify-between border-b px-4">
        <h2 id="reconciliations" className="font-semibold">
          Reconciliations
        </h2>
        <Pager size={PAGE} offset={offset} total={data.total} onChange={setOffset} />
      </div>
      <ul className="divide-y">
        {data.items.map((job) => (
          <Entry key={job.id} job={job} undo={undo} stop={stop} />
        ))}
      </ul>
    </section>
  );
}

function Entry({
  job,
  undo,
  stop,
}: {
  job: ReconciliationView;
  undo?: UndoAction;
  stop?: StopAction;
}): ReactNode {
  const [latest] = job.undos;
  const consents = consentsAsked(latest);
  const { submit, busy, message } = useAction((start: UndoAction) =>
    start({ id: job.id, ...Object.fromEntries(consents.map((name) => [name, true])) }),
  );
  const counts = Object.entries({
    inserted: job.insertedCount,
    updated: job.updatedCount,
    deleted: job.deletedCount,
    skipped: job.skippedCount,
  }).flatMap(([word, count]) => (count > 0 ? [`${formatCount(count)} ${word}`] : []));
  return (
    <li className="grid gap-2 px-4 py-2">
      <div className="flex min-h-8 items-center gap-3">
        <span className="font-medium whitespace-nowrap">
          {counts.join(', ') || (job.endedAt ? 'Nothing written' : job.settlesAt ? 'Settling' : 'Starting')}
        </span>
        {job.status === 'FAILED' && <Badge warning>Failed</Badge>}
        {job.status === 'CANCELLED' && <Badge warning>Cancelled</Badge>}
        {latest?.status === 'COMPLETED' && (
          <Badge warning={latest.skippedCount > 0}>
            {latest.skippedCount > 0 ? 'Partly undone' : 'Undone'}
          </Badge>
        )}
        <span className="min-w-0 flex-1 truncate text-soft">
          <Time value={job.startedAt} /> · {job.startedBy}
          {job.jobId === null && ' · Its run has been deleted'}
          {job.beforeImagesExpired && ' · Its before-images have passed their retention'}
        </span>
        {stop && <CancelButton job={latest ?? job} stop={stop} />}
        {undo && job.undoable && (
          <Button icon={Undo2} busy={busy} title={UNDO_HINT} onClick={() => submit(undo)}>
            {consents.length > 0 ? 'Undo anyway' : latest ? 'Undo the rest' : 'Undo'}
          </Button>
        )}
      </div>
      <JobProgress
        label="Reconciliation progress"
        job={job}
        handled={writtenCount(job) + job.skippedCount + job.resolvedCount}
      />
      {job.errorMessage && <p className="text-xs wrap-anywhere text-soft">{job.errorMessage}</p>}
      {job.notices.flatMap(({ code, detail }) =>
        code === 'CASCADE_NOT_UNDONE' ? (
          <p key={detail} className="text-xs text-warn">
            {detail}
          </p>
        ) : (
          []
        ),
      )}
      <Note kind="error">{message}</Note>
      {latest && <UndoResult undo={latest} />}
    </li>
  );
}
