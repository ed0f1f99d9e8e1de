import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/run/summary';
import { verdictOf } from '@/lib/core/run/verdict';
import { ToneIcon } from '../run-summary/tone-icon';
import { Time } from '../ui/time';

export function LastRun({ run }: { run: RunSummary | null }): ReactNode {
  if (!run) return <span className="text-soft">Not validated yet</span>;
  const { tone, headline } = verdictOf(run);
  return (
    <span className="flex min-w-0 items-center gap-2">
      <ToneIcon tone={tone} />
      <span className="truncate" title={run.errorMessage ?? headline}>
        {headline}
      </span>
      <span className="ml-auto text-xs text-soft">
        <Time value={run.startedAt} />
      </span>
    </span>
  );
}
