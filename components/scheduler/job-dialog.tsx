'use client';

import { type ReactNode, useState } from 'react';
import { actionIn, type TaskAction } from '@/lib/core/scheduler/action';
import type { JobView } from '@/lib/core/scheduler/views';
import { Group } from '../ui/fields';
import { useDraft } from '../ui/use-draft';
import { ActionForm } from './action-form';
import { AutomationDialog, type EditorProps } from './automation-dialog';
import { StepList } from './step-list';
import { blankAction } from './targets';
import { isTimingField, timingDraft, TimingForm, timingInput } from './timing-form';

export function JobDialog({ targets, ...editor }: EditorProps<JobView>): ReactNode {
  const { saved } = editor;
  const timing = useDraft(timingDraft(saved));
  const [action, setAction] = useState<TaskAction>(
    saved ? actionIn(saved) : blankAction('entity_validate', targets),
  );
  const [chain, setChain] = useState(saved?.chained_events ?? []);
  return (
    <AutomationDialog
      {...editor}
      noun="schedule"
      input={{ ...timingInput(timing.values), ...action, chained_events: chain }}
      showsField={isTimingField}
    >
      {(errors) => (
        <>
          <TimingForm draft={timing} errors={errors} />
          <Group title="What">
            <ActionForm {...{ action, targets, errors }} onChange={setAction} />
          </Group>
          <Group title="Chained events">
            <StepList
              field="chained_events"
              noun="chained event"
              empty="They start after the action above has succeeded."
              steps={chain}
              onChange={setChain}
              {...{ targets, errors }}
            />
          </Group>
        </>
      )}
    </AutomationDialog>
  );
}
