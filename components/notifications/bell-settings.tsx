'use client';

import type { ReactNode } from 'react';
import { saveBell } from '@/app/actions/notifications';
import type { Interest } from '@/lib/core/events/views';
import type { Versioned } from '@/lib/core/version';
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
}

export function BellSettings({ saved, pipelines }: Props): ReactNode {
  const draft = useDraft<Interest>({ eventTypes: saved.eventTypes, pipelineIds: saved.pipelineIds });
  const { values } = draft;
  const [justSaved, markSaved] = useSavedMark(values);
  const { submit, busy, fields, message } = useSave(saved, saveBell, markSaved, (field) => field in values);
  return (
    <Section
      title="Your bell"
      description="What the bell in the top bar collects for you. Each user chooses their own."
    >
      <Form className="grid gap-4" onSubmit={() => submit(values)}>
        <InterestFields {...{ draft, pipelines }} errors={fields} />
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
