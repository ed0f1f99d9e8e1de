'use client';

import { Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { stop } from '@/app/actions/runs';
import type { ReconciliationView, UndoView } from '@/lib/core/reconcile/request';
import { Button } from '../ui/button';
import { useAction } from '../ui/use-action';

interface Props {
  job: ReconciliationView | UndoView | undefined;
  className?: string;
}

/** Shown only while its job is under way. */
export function CancelButton({ job, className }: Props): ReactNode {
  const { submit, busy, message } = useAction(stop);
  if (job?.endedAt !== null) return null;
  return (
    <span className={className}>
      <Button
        icon={Square}
        busy={busy}
        title="Stops after the present batch. What has been written stays."
        onClick={() => submit({ id: job.id })}
      >
        Cancel
      </Button>
      {message && (
        <span role="alert" className="ml-2 text-xs text-bad">
          {message}
        </span>
      )}
    </span>
  );
}
