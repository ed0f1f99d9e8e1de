'use client';

import { type ReactNode, useState } from 'react';
import { undo } from '@/app/actions/runs';
import { consentLabels } from '@/lib/core/reconcile/consents';
import { type ReconciliationView, type UndoView, writtenCount } from '@/lib/core/reconcile/request';
import { formatCount } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Tick } from '../ui/fields';
import { Note } from '../ui/note';
import { useAction } from '../ui/use-action';
import { useDraft } from '../ui/use-draft';
import { useRead } from '../ui/use-read';
import { CancelButton } from './cancel-button';
import { Tiles, WritesTo } from './reconcile-result';
import { UndoResult } from './undo-result';

const every = (view: ReconciliationView | undefined): number | false =>
  view?.undos[0]?.endedAt ? false : 300;

interface Props {
  job: ReconciliationView;
  onClose: () => void;
}

/** Says what an undo will write, starts it, and follows it. */
export function UndoDialog({ job, onClose }: Props): ReactNode {
  const [started, setStarted] = useState<UndoView>();
  const { submit, busy, message } = useAction(undo, setStarted);
  const { data, error } = useRead(started ? `/data-comparison/reconciliations/${job.id}` : null, { every });
  const followed = data?.undos.find(({ id }) => id === started?.id) ?? started;

  const { values, change } = useDraft({ allowCascade: false, allowReplicaTarget: false });
  const [last] = job.undos;
  const done = job.undos.reduce((sum, one) => sum + one.restoredCount + one.unchangedCount, 0);
  return (
    <Dialog
      title={`Undo in ${job.targetTable}`}
      description={<WritesTo {...job}>A row that has changed since is skipped and listed.</WritesTo>}
      error={message ?? error?.message}
      onClose={onClose}
      footer={
        followed ? (
          <>
            <CancelButton job={followed} className="mr-auto" />
            <Button onClick={onClose}>{followed.endedAt ? 'Done' : 'Go on in the background'}</Button>
          </>
        ) : (
          <>
            <Button onClick={onClose}>Cancel</Button>
            {/* Not a submit button: Enter on a choice must never write to the target. */}
            <Button look="danger" busy={busy} onClick={() => submit({ id: job.id, ...values })}>
              Undo
            </Button>
          </>
        )
      }
    >
      {followed ? (
        <UndoResult undo={followed} />
      ) : (
        <>
          <Tiles
            tiles={[
              ['Inserted rows to delete', job.insertedCount],
              ['Updated rows to set back', job.updatedCount],
              ['Deleted rows to insert', job.deletedCount],
            ]}
          />
          <Note kind="info">
            {done > 0 &&
              `An earlier undo has put back ${formatCount(done)} of these ${formatCount(writtenCount(job))}. Only the rest are written.`}
          </Note>
          <Note kind="info">
            {job.notices.some(({ code }) => code === 'SEQUENCE_ADVANCED') &&
              'The sequences that were advanced stay as they are.'}
          </Note>
          {last?.skipped.some(({ reason }) => reason.includes('allowCascade')) && (
            <Tick
              label={consentLabels.allowCascade}
              hint="Without it, a row is skipped again if putting it back could delete or change other rows. Nothing brings those back."
              checked={values.allowCascade}
              onChange={(allowCascade) => change({ allowCascade })}
            />
          )}
          {job.undos.some(({ errorCode }) => errorCode === 'REPLICA_TARGET') && (
            <Tick
              label={consentLabels.allowReplicaTarget}
              hint="Replication feeds this table. It can stop when it meets a row that was written here first."
              checked={values.allowReplicaTarget}
              onChange={(allowReplicaTarget) => change({ allowReplicaTarget })}
            />
          )}
        </>
      )}
    </Dialog>
  );
}
