'use client';

import type { ReactNode } from 'react';
import type { Interest } from '@/lib/core/events/views';
import type { Versioned } from '@/lib/core/version';
import type { Action } from '@/lib/core/views';
import { Button } from '../ui/button';
import type { Choice } from '../ui/fields';
import { Form } from '../ui/form';
import { Note } from '../ui/note';
import { Section } from '../ui/section';
import { useDraft } from '../ui/use-draft';
import { useSavedMark } from '../ui/use-leave-guard';
import { useSave } from '../ui/use-save';
import { InterestFields } from './interest-fields';

interface Props {
  saved: Versioned<Interest>;
  pipelines: readonly Choice[];
  save: Action<Interest>;
}

export function BellSettings({ saved, pipelines, save }: Props): ReactNode {
  const { values, change } = useDraft<Interest>({
    eventTypes: saved.eventTypes,
    pipelineIds: saved.pipelineIds,
  });
  const [justSaved, markSaved] = useSavedMark(values);
  const { submit, busy, fields, message } = useSave(saved, save, markSaved, (field) => field in values);
  return (
    <Section
      title="Your bell"
      description="What the bell in the top bar collects for you. Each user chooses their own."
    >
      <Form className="grid gap-4" onSubmit={() => submit(values)}>
        <InterestFields {...{ values, change, pipelines }} errors={fields} />
        <Note kind="error">{message}</Note>
        <div className="flex items-center gap-3">
          <Button type="submit" busy={busy}>
            Save bell settings
          </Button>
          <span role="status" className="text-good">
            {justSaved && 'Saved.'}
          </span>
        </div>
      </Form>
    </Section>
  );
}
