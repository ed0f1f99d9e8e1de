import type { ReactNode } from 'react';
import { countOf, formatDuration } from '@/lib/core/wording';
import { ResultGrid } from '../data-grid/result-grid';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import type { QueryState } from './use-query';

export function QueryOutcome({ running, answer, milliseconds = 0 }: QueryState): ReactNode {
  if (answer?.ok === false) return <Note kind="error">{answer.error.message}</Note>;
  return (
    <section aria-label="Result" className="card overflow-hidden">
      {running && <Loading>Running…</Loading>}
      {!running && !answer && (
        <p className="py-12 text-center text-soft">Run the query to see its rows here.</p>
      )}
      {answer && (
        <ResultGrid label="Result" result={answer.value} className="max-h-[max(14rem,100vh-31rem)]">
          <span role="status">
            {countOf(answer.value.rows.length, 'row')} in {formatDuration(milliseconds)}
          </span>
        </ResultGrid>
      )}
    </section>
  );
}
