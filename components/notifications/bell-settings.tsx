'use client';

import { type ReactNode, useState } from 'react';
import type { Interest } from '@/lib/core/events/views';
import type { Action } from '@/lib/core/views';
import { Button } from '../ui/button';
import type { Choice } from '../ui/fields';
import { Note } from '../ui/note';
import { Section } from '../ui/section';
import { useAction } from '../ui/use-action';
import { useDraft } from '../ui/use-draft';
import { InterestFields } from './interest-fields';

interface Props {
  saved: Interest;
  pipelines: readonly Choice[];
  save: Action<Interest>;
}

export function BellSettings({ saved, pipelines, save }: Props): ReactNode {
  const { values, change } = useDraft(saved);
  const [sent, setSent] = useState<Interest>();
  const { submit, busy, fields, message } = useAction(
    save,
    () => setSent(values),
    (field) => field in values,
  );
  return (
    <Section
      title="Your bell"
      description="What the bell in the top bar collects for you. Each user chooses their own."
    >
      <div className="grid gap-4">
        <InterestFields {...{ values, change, pipelines }} errors={fields} />
        <Note kind="error">{message}</Note>
        <div className="flex items-center gap-3">
          <Button busy={busy} onClick={() => submit(values)}>
            Save bell settings
          </Button>
          <span role="status" className="text-good">
            {sent === values && 'Saved.'}
          </span>
        </div>
      </div>
    </Section>
  );
}
