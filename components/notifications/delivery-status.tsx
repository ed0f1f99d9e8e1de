import clsx from 'clsx';
import { CircleCheck, CircleX, Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DeliveryView } from '@/lib/core/events/views';
import { formatDuration } from '@/lib/core/wording';
import { Note } from '../ui/note';

const LOOKS = {
  DELIVERED: [CircleCheck, 'text-good', 'Delivered'],
  FAILED: [CircleX, 'text-bad', 'Failed'],
  RETRYING: [Clock, 'text-warn', 'Retrying'],
  PENDING: [Clock, 'text-soft', 'Waiting'],
} as const;

export function DeliveryStatus({ delivery: { status, attempts } }: { delivery: DeliveryView }): ReactNode {
  const [Icon, colour, label] = LOOKS[status === 'PENDING' && attempts.length > 0 ? 'RETRYING' : status];
  return (
    <span className={clsx('inline-flex items-center gap-1.5 font-medium', colour)}>
      <Icon aria-hidden className="size-4" />
      {label}
    </span>
  );
}

/** The result of a delivery that someone asked for and waited on. */
export function SentNote({ what, delivery }: { what: string; delivery: DeliveryView }): ReactNode {
  const [attempt] = delivery.attempts;
  if (!attempt) return <Note kind="warning">{what} is still waiting. Check that a worker is running.</Note>;
  return attempt.error === null ? (
    <Note kind="success">
      {what} was delivered in {formatDuration(attempt.milliseconds)}.
    </Note>
  ) : (
    <Note kind="error">
      {what} failed. {attempt.error}
    </Note>
  );
}
