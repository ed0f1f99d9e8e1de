import type { ReactNode } from 'react';
import { commonReasons } from '@/lib/core/reconcile/skip-reasons';
import { type ReconciliationView, type UndoView, writtenCount } from '@/lib/core/reconcile/request';
import type { RunSummary } from '@/lib/core/run/summary';
import { countOf, formatCount } from '@/lib/core/wording';
import { Note } from '../ui/note';
import { Plain } from '../ui/plain';
import { ProgressBar } from '../ui/states';
import { Time } from '../ui/time';
import { RepairedTables } from './repaired-tables';

export function Tiles({ tiles }: { tiles: [label: string, count: number][] }): ReactNode {
  return (
    <dl className="flex divide-x rounded-md border">
      {tiles.map(([label, count]) => (
        <div key={label} className="flex-1 px-3 py-2">
          <dt className="text-xs text-soft">{label}</dt>
          <dd className={count === 0 ? 'text-base text-soft' : 'text-base font-semibold'}>
            {formatCount(count)}
          </dd>
        </div>
      ))}
    </dl>
  );
}

type Target = Pick<RunSummary, 'targetTable' | 'targetName' | 'targetAddress'>;

export function WritesTo({
  targetTable,
  targetName,
  targetAddress,
  children,
}: Target & { children: ReactNode }): ReactNode {
  return (
    <>
      Writes to <strong className="font-medium text-ink">{targetTable}</strong> on{' '}
      <strong className="font-medium text-ink">{targetName}</strong> ({targetAddress}). {children}
    </>
  );
}

type Job = ReconciliationView | UndoView;

export function JobProgress({
  label,
  job,
  handled,
}: {
  label: string;
  job: Job;
  handled: number;
}): ReactNode {
  if (job.endedAt !== null) return null;
  return (
    <div className="grid gap-1.5">
      <ProgressBar label={label} fraction={handled > 0 ? handled / job.selectedCount : null} />
      <p className="text-xs text-soft tabular-nums">
        {'settlesAt' in job && job.settlesAt && job.status === 'PENDING' ? (
          <>
            Writes what has stayed the same until <Time value={job.settlesAt} />
          </>
        ) : job.status === 'PENDING' ? (
          'Waiting for a worker, or for another job on this table'
        ) : (
          `${formatCount(handled)} of ${formatCount(job.selectedCount)}`
        )}
      </p>
    </div>
  );
}

export function JobNotes({ job }: { job: Job }): ReactNode {
  return (
    <>
      <Note kind={job.status === 'CANCELLED' ? 'warning' : 'error'}>{job.errorMessage}</Note>
      {[...new Set(job.notices.map(({ detail }) => detail))].map((detail) => (
        <Note key={detail} kind="warning">
          {detail}
        </Note>
      ))}
    </>
  );
}

/** A reconciliation or its preview, while it runs and once it has ended. */
export function ReconcileResult({
  result,
  children,
}: {
  result: ReconciliationView;
  children?: ReactNode;
}): ReactNode {
  const { dryRun, status, insertedCount, updatedCount, deletedCount, skippedCount, resolvedCount } = result;
  const written = writtenCount(result);
  const reasons = commonReasons(result);
  const [inserts, updates, deletes, skips] = dryRun
    ? (['Inserts', 'Updates', 'Deletes', 'Skips'] as const)
    : (['Inserted', 'Updated', 'Deleted', 'Skipped'] as const);
  const tables = result.suiteId ? result.tables : [];
  const ofTables = new Set(tables.flatMap(({ notices }) => notices.map(({ detail }) => detail)));

  return (
    <>
      <Tiles
        tiles={[
          [inserts, insertedCount],
          [updates, updatedCount],
          [deletes, deletedCount],
          [skips, skippedCount],
        ]}
      />
      <JobProgress label="Reconcile progress" job={result} handled={written + skippedCount + resolvedCount} />
      <Note kind={skippedCount > 0 ? 'warning' : 'success'}>
        {status === 'COMPLETED' &&
          !dryRun &&
          `${countOf(written, 'row was', 'rows were')} written and read back${skippedCount > 0 ? `, and ${formatCount(skippedCount)} skipped` : ''}.`}
      </Note>
      <Note kind="info">
        {resolvedCount > 0 && `${countOf(resolvedCount, 'difference')} no longer held, and needed no write.`}
      </Note>
      <JobNotes job={{ ...result, notices: result.notices.filter(({ detail }) => !ofTables.has(detail)) }} />
      <RepairedTables tables={tables} headings={[inserts, updates, deletes, skips]} />
      {result.skipped.length > 0 && (
        <ul aria-label="Why rows were skipped" className="grid gap-1.5 text-xs">
          {reasons.map(([reason, count]) => (
            <li key={reason} className="flex gap-3 wrap-anywhere">
              <span className="w-24 shrink-0 text-right font-medium">{countOf(count, 'row')}</span>{' '}
              <span>
                <Plain>{reason}</Plain>
              </span>
            </li>
          ))}
          {!dryRun && (
            <li className="text-soft">Skipped rows stay in the grid, each marked with its reason.</li>
          )}
        </ul>
      )}
      {children}
      {result.sql.length > 0 && (
        <pre
          tabIndex={0}
          role="group"
          aria-label="SQL"
          className="max-h-56 overflow-auto rounded-md bg-sunken p-3 text-xs leading-5"
        >
          {result.sql.map((statement) => `${statement};\n`)}
          {result.sql.length < written && `-- and ${formatCount(written - result.sql.length)} more`}
        </pre>
      )}
    </>
  );
}
