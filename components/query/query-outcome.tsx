import type { ReactNode } from 'react';
import { countOf, formatDuration } from '@/lib/core/wording';
import { ResultGrid } from '../data-grid/result-grid';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import type { SqlRun } from './use-sql-run';

export function QueryOutcome({ run: { isIdle, isPending, data, error } }: { run: SqlRun }): ReactNode {
  if (error) return <Note kind="error">{error.message}</Note>;
  return (
    <section aria-label="Result" className="card overflow-hidden">
      {isPending && <Loading>Running…</Loading>}
      {isIdle && <p className="py-12 text-center text-soft">Run the query to see its rows here.</p>}
      {data && (
        <ResultGrid label="Result" result={data.result} className="max-h-[max(14rem,100vh-31rem)]">
          <span role="status">
            {countOf(data.result.rows.length, 'row')} in {formatDuration(data.milliseconds)}
          </span>
        </ResultGrid>
      )}
    </section>
  );
}
