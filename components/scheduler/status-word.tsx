import type { ReactNode } from 'react';
import type { Tone } from '@/lib/core/run/verdict';
import type { ItemStatus } from '@/lib/core/scheduler/progress';
import { ToneIcon } from '../run-summary/tone-icon';

export type Status = ItemStatus | 'partly';

const LOOKS: Record<Status, [Tone, string]> = {
  queued: ['partial', 'Queued'],
  running: ['active', 'Running'],
  completed: ['match', 'Succeeded'],
  partly: ['failed', 'Chained event failed'],
  failed: ['differ', 'Failed'],
  skipped: ['stopped', 'Not started'],
};

/** With `children`, they stand in the word's place and the word is kept for screen readers. */
export function StatusWord({ status, children }: { status: Status; children?: ReactNode }): ReactNode {
  const [tone, word] = LOOKS[status];
  return (
    <span className="relative flex items-center gap-1.5" title={children ? word : undefined}>
      <ToneIcon tone={tone} />
      {children}
      <span className={children ? 'sr-only' : 'font-medium whitespace-nowrap'}>{word}</span>
    </span>
  );
}
