'use client';

import { BadgeCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { accept } from '@/app/actions/acceptances';
import { describeSubject, type Subject } from '@/lib/core/acceptances/entry';
import { Dialog } from '../ui/dialog';
import { DialogButton } from '../ui/dialog-button';
import { Tick } from '../ui/fields';
import { useAction } from '../ui/use-action';
import { isTerm, NO_TERMS, TermFields } from './term-fields';

export interface Choice {
  label: string;
  hint?: string;
  subject: Subject & { differenceId?: string };
}

export interface Accepting {
  pipelineId: string;
  onAccepted?: () => void;
}

/** The narrowest choice comes first, and is the one that is taken unless the user says otherwise. */
export function AcceptDialog(props: Accepting & { choices: Choice[]; onClose: () => void }): ReactNode {
  const { pipelineId, choices, onAccepted, onClose } = props;
  const [chosen, choose] = useState(0);
  const [terms, setTerms] = useState(NO_TERMS);
  const { submit, busy, fields, message } = useAction(accept, () => (onClose(), onAccepted?.()), isTerm);
  return (
    <Dialog
      title="Accept a difference"
      description="What is accepted fails no run and is never repaired. Every verdict counts it, and the evidence lists it."
      onClose={onClose}
      onSubmit={() => submit({ pipelineId, ...choices[chosen]?.subject, ...terms })}
      action={{ busy, message }}
      label="Accept"
    >
      <div role="radiogroup" aria-label="What to accept" className="grid gap-2 wrap-anywhere">
        {choices.map(({ label, hint }, index) => (
          <Tick
            key={label}
            type="radio"
            name="subject"
            {...{ label, hint }}
            checked={index === chosen}
            onChange={() => choose(index)}
          />
        ))}
      </div>
      <TermFields {...{ terms, fields }} onChange={setTerms} />
    </Dialog>
  );
}

/** For one finding. */
export function AcceptButton({ subject, ...accepting }: Accepting & { subject: Subject }): ReactNode {
  const words = describeSubject(subject);
  return (
    <DialogButton
      icon={BadgeCheck}
      aria-label={`Accept ${words}`}
      dialog={(onClose) => (
        <AcceptDialog {...{ ...accepting, onClose }} choices={[{ label: `Only ${words}`, subject }]} />
      )}
    >
      Accept
    </DialogButton>
  );
}
