'use client';

import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type ReconciliationView, writtenCount } from '@/lib/core/reconcile/request';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { TextField } from '../ui/fields';
import { Note } from '../ui/note';
import { Loading } from '../ui/states';
import { CancelButton } from './cancel-button';
import { callsFor, type Consents, ConsentTicks } from './consent-ticks';
import { ReconcileResult, WritesTo } from './reconcile-result';

interface Props {
  result: ReconciliationView | undefined;
  busy: boolean;
  error: string | undefined;
  start: (consents: Consents, dryRun: boolean) => void;
  onUndo: (job: ReconciliationView) => void;
  onRunAgain?: () => void;
  onClose: () => void;
}

/** The preview of a suite's repair, which each changed choice takes again; then its progress and result. */
export function RepairDialog({ result, busy, error, start, onUndo, onRunAgain, onClose }: Props): ReactNode {
  const [consents, setConsents] = useState<Consents>({});
  const [typed, setTyped] = useState('');
  const choosing = !result || result.dryRun;
  const risky = consents.allowCascade || consents.allowMassDelete;
  const previewed = result?.dryRun === true && result.status === 'COMPLETED';
  const hasWork =
    previewed &&
    (writtenCount(result) + result.resolvedCount + result.skippedCount > 0 ||
      result.notices.some(({ code }) => code === 'SEQUENCE_ADVANCED'));

  function choose(change: Consents): void {
    setConsents({ ...consents, ...change });
    start({ ...consents, ...change }, true);
  }

  const choices = choosing && (
    <>
      <Note kind="info">{previewed && !hasWork && 'No row needs repair, and no sequence is behind.'}</Note>
      <ConsentTicks
        values={consents}
        offered={(consent) => consent in consents || callsFor(result, consent)}
        disabled={busy}
        onChange={choose}
      />
      {risky && result && (
        <TextField mono label={`Type ${result.targetName} to confirm`} value={typed} onChange={setTyped} />
      )}
    </>
  );
  return (
    <Dialog
      size="large"
      title={choosing ? 'Repair all: nothing has been written yet' : 'Repair all'}
      description={
        result ? (
          <WritesTo {...result}>Each row is read again first, and the source is not changed.</WritesTo>
        ) : (
          'The source is not changed.'
        )
      }
      {...{ error, onClose }}
      footer={
        choosing ? (
          <>
            <Button onClick={onClose}>Cancel</Button>
            {/* Not a submit button: Enter in a field must never write to the target. */}
            <Button
              look={result?.deletedCount ? 'danger' : 'primary'}
              busy={busy}
              disabled={!hasWork || (risky && typed !== result.targetName)}
              onClick={() => start(consents, false)}
            >
              Repair
            </Button>
          </>
        ) : (
          <>
            <CancelButton job={result} className="mr-auto" />
            {result.undoable && (
              <Button icon={Undo2} className="mr-auto" onClick={() => onUndo(result)}>
                Undo
              </Button>
            )}
            <Button onClick={onClose}>{result.endedAt ? 'Done' : 'Go on in the background'}</Button>
            {result.status === 'COMPLETED' && onRunAgain && (
              <Button look="primary" onClick={onRunAgain}>
                Check again
              </Button>
            )}
          </>
        )
      }
    >
      {result ? (
        <ReconcileResult result={result}>{choices}</ReconcileResult>
      ) : error ? (
        choices
      ) : (
        <Loading>Reading the rows</Loading>
      )}
    </Dialog>
  );
}
