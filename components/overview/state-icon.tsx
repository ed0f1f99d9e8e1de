import clsx from 'clsx';
import { CircleHelp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SyncState } from '@/lib/core/overview';
import { ToneIcon } from '../run-summary/tone-icon';

export function StateIcon({
  state,
  className = 'size-4',
}: {
  state: SyncState;
  className?: string;
}): ReactNode {
  return state === 'unchecked' ? (
    <CircleHelp aria-hidden className={clsx('shrink-0 text-soft', className)} />
  ) : (
    <ToneIcon tone={state} className={className} />
  );
}
