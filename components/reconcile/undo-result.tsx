import type { ReactNode } from 'react';
import type { UndoView } from '@/lib/core/reconcile/request';
import type { Value } from '@/lib/core/values/value';
import { countOf, formatCount } from '@/lib/core/wording';
import { ValueText } from '../diff-grid/value-text';
import { Note } from '../ui/note';
import { Plain } from '../ui/plain';
import { Time } from '../ui/time';
import { JobNotes, JobProgress } from './reconcile-result';

const MOST_ROWS = 200;

/** An undo, while it runs and once it has ended. */
export function UndoResult({ undo }: { undo: UndoView }): ReactNode {
  const { status, restoredCount, skippedCount, unchangedCount, skipped } = undo;
  const notices = undo.notices.filter(({ code }) => code !== 'SEQUENCE_KEPT');
  const counts = [
    countOf(restoredCount, 'row was restored', 'rows were restored'),
    unchangedCount > 0 && `${formatCount(unchangedCount)} already as before`,
    skippedCount > 0 && `${formatCount(skippedCount)} skipped`,
  ];
  return (
    <div className="grid gap-2">
      <JobProgress label="Undo progress" job={undo} handled={restoredCount + skippedCount + unchangedCount} />
      {status === 'COMPLETED' && (
        <Note kind={skippedCount > 0 ? 'warning' : 'info'}>
          {counts.filter(Boolean).join(', ')}. Undone by {undo.startedBy} at <Time value={undo.startedAt} />.
        </Note>
      )}
      <Note kind="info">
        {status === 'CANCELLED' && `${counts.filter(Boolean).join(', ')}. The rest can be undone later.`}
      </Note>
      <JobNotes job={{ ...undo, notices }} />
      <Note kind="info">
        {notices.length < undo.notices.length && 'The sequences that were advanced stay as they are.'}
      </Note>
      {skipped.length > 0 && (
        <ul
          tabIndex={0}
          aria-label="Rows that were not restored"
          className="grid max-h-44 gap-1 overflow-y-auto text-xs"
        >
          {skipped.slice(0, MOST_ROWS).map((row) => (
            <li key={row.differenceId} className="flex gap-3">
              <span className="min-w-24 font-mono font-medium wrap-anywhere">
                {row.table && <span className="mr-2 text-soft">{row.table}</span>}
                {Object.entries(JSON.parse(row.keyJson) as Record<string, Value>).map(([column, value]) => (
                  <span key={column} className="mr-2">
                    {column} <ValueText value={value} room={40} />
                  </span>
                ))}
              </span>
              <span className="flex-1 wrap-anywhere">
                <Plain>{row.reason}</Plain>
              </span>
            </li>
          ))}
          {skipped.length > MOST_ROWS && (
            <li>
              <a className="link" href={`/data-comparison/reconciliations/${undo.reconciliationId}`}>
                {skipped.length < skippedCount ? 'The first' : 'All'} {formatCount(skipped.length)} as JSON
              </a>
            </li>
          )}
        </ul>
      )}
    </div>
  );
}
