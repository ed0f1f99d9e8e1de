'use client';

import type { ReactNode } from 'react';
import { saveRetention } from '@/app/actions/system';
import type { Retention } from '@/lib/core/system';
import { typedNumber } from '@/lib/core/typed-number';
import type { Versioned } from '@/lib/core/version';
import { Button } from '../ui/button';
import { TextField } from '../ui/fields';
import { Form } from '../ui/form';
import { Note } from '../ui/note';
import { Section } from '../ui/section';
import { useDraft } from '../ui/use-draft';
import { useSavedMark } from '../ui/use-leave-guard';
import { useSave } from '../ui/use-save';

const FIELDS: [field: keyof Retention, label: string, hint: string][] = [
  ['runDays', 'Days to keep runs', 'Each entity and each app keeps its latest run, however old.'],
  [
    'differenceRuns',
    'Runs that keep their differences',
    'The last so many of each entity, and any that was reconciled. The others keep their counts and causes.',
  ],
  ['beforeImageDays', 'Days to keep before-images', 'After that, a reconciliation cannot be undone.'],
  ['eventDays', 'Days to keep events', 'Their deliveries and bell entries go with them.'],
];

function eachField<T>(valueOf: (field: keyof Retention) => T): Record<keyof Retention, T> {
  return Object.fromEntries(FIELDS.map(([field]) => [field, valueOf(field)])) as Record<keyof Retention, T>;
}

export function RetentionForm({ saved }: { saved: Versioned<Retention> }): ReactNode {
  const { values, bind } = useDraft(eachField((field) => String(saved[field] ?? '')));
  const [done, markSaved] = useSavedMark(values);
  const { submit, busy, fields, message } = useSave(
    saved,
    saveRetention,
    markSaved,
    (field) => field in saved,
  );
  return (
    <Section
      title="Retention"
      description="What is older is deleted for good, starting as soon as you save. An empty field keeps everything."
    >
      <Form
        className="grid max-w-4xl gap-3"
        onSubmit={() =>
          submit(eachField((field) => (values[field].trim() ? typedNumber(values[field]) : null)))
        }
      >
        <div className="grid grid-cols-2 gap-4">
          {FIELDS.map(([field, label, hint]) => (
            <TextField
              key={field}
              inputMode="numeric"
              placeholder={field === 'differenceRuns' ? 'All' : 'For ever'}
              error={fields[field]}
              {...{ label, hint }}
              {...bind(field)}
            />
          ))}
        </div>
        <Note kind="error">{message}</Note>
        <Note kind="success">{done && 'Saved.'}</Note>
        <Button type="submit" look="primary" busy={busy} className="justify-self-start">
          Save
        </Button>
      </Form>
    </Section>
  );
}
