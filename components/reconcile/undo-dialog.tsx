'use client';

import type { ReactNode } from 'react';
import type { ReconciliationView, UndoView } from '@/lib/core/reconcile/request';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { useResource } from '../ui/use-resource';
import { CancelButton, type StopAction } from './cancel-button';
import { UNDO_HINT } from './reconciliations';
import { UndoResult } from './undo-result';

const untilEnded = (view: ReconciliationView | undefined): number | null =>
  view?.undos[0]?.endedAt ? null : 300;

interface Props {
  table: string | null;
  started: UndoView;
  stop: StopAction;
  onClose: () => void;
}

/** Follows an undo where it was asked for, since the list of reconciliations may be out of sight. */
export function UndoDialog({ table, started, stop, onClose }: Props): ReactNode {
  const { data, failure } = useResource(
    `/data-comparison/reconciliations/${started.reconciliationId}`,
    untilEnded,
  );
  const undo = data?.undos[0] ?? started;
  return (
    <Dialog
      title={`Undo in ${table}`}
      description={UNDO_HINT}
      error={failure?.message}
      onClose={onClose}
      footer={
        <>
          <CancelButton job={undo} stop={stop} className="mr-auto" />
          <Button onClick={onClose}>{undo.endedAt ? 'Done' : 'Go on in the background'}</Button>
        </>
      }
    >
      <UndoResult undo={undo} />
    </Dialog>
  );
}
