'use client';

import type { ReactNode } from 'react';
import type { ReconciliationView, UndoView } from '@/lib/core/reconcile/request';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { useRead } from '../ui/use-read';
import { CancelButton, type StopAction } from './cancel-button';
import { UNDO_HINT } from './reconciliations';
import { UndoResult } from './undo-result';

const every = (view: ReconciliationView | undefined): number | false =>
  view?.undos[0]?.endedAt ? false : 300;

interface Props {
  table: string | null;
  started: UndoView;
  stop: StopAction;
  onClose: () => void;
}

/** Follows an undo where it was asked for, since the list of reconciliations may be out of sight. */
export function UndoDialog({ table, started, stop, onClose }: Props): ReactNode {
  const { data, error } = useRead(`/data-comparison/reconciliations/${started.reconciliationId}`, { every });
  const undo = data?.undos[0] ?? started;
  return (
    <Dialog
      title={`Undo in ${table}`}
      description={UNDO_HINT}
      error={error?.message}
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
