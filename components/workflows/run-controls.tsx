'use client';

import { Ban, Pause, Play, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { cancel, pause, rerun, resume } from '@/app/actions/workflows';
import { isActive } from '@/lib/core/run/summary';
import type { Action } from '@/lib/core/views';
import type { Execution } from '@/lib/core/workflow/results';
import { Button } from '../ui/button';
import { Note } from '../ui/note';
import { useAction } from '../ui/use-action';

export function RunControls({ run }: { run: Execution }): ReactNode {
  const { id, status, paused, counts } = run;
  const { submit, busy, message } = useAction((control: Action<object>) => control({ id }));
  return (
    <div className="grid max-w-md justify-items-end gap-2">
      {isActive(status) ? (
        <div className="flex gap-2">
          <Button icon={paused ? Play : Pause} busy={busy} onClick={() => submit(paused ? resume : pause)}>
            {paused ? 'Resume' : 'Pause'}
          </Button>
          <Button icon={Ban} disabled={busy} onClick={() => submit(cancel)}>
            Cancel
          </Button>
        </div>
      ) : (
        (counts.failed + counts.errors > 0 || status === 'CANCELLED') && (
          <Button icon={RotateCcw} busy={busy} onClick={() => submit(rerun)}>
            Re-run failed partitions
          </Button>
        )
      )}
      <Note kind="error">{message}</Note>
    </div>
  );
}
