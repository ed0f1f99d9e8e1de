'use client';

import type { ReactNode } from 'react';
import { eventCatalog, type EventType, eventTypes } from '@/lib/core/events/catalog';
import type { TriggerView } from '@/lib/core/scheduler/views';
import { type Choice, Group, SelectField } from '../ui/fields';
import { useDraft } from '../ui/use-draft';
import { AutomationDialog, type EditorProps } from './automation-dialog';
import { blankStep, StepList } from './step-list';
import { choicesFor } from './targets';

const EVENTS: Choice<EventType | ''>[] = [
  ['', 'None: only its webhook'],
  ...eventTypes.map((type) => [type, eventCatalog[type].label] as const),
];

export function TriggerDialog({ targets, ...editor }: EditorProps<TriggerView>): ReactNode {
  const { saved } = editor;
  const { values, bind, change } = useDraft({
    type: saved?.platform_event ?? ('' as EventType | ''),
    pipelineId: saved?.platform_event_pipeline_id ?? '',
    events: saved?.events ?? [blankStep(targets)],
  });
  const { type, pipelineId, events } = values;
  return (
    <AutomationDialog
      {...editor}
      noun="trigger flow"
      input={{
        events,
        platform_event: type || null,
        platform_event_pipeline_id: (type && pipelineId) || null,
      }}
      showsField={(field) => field === 'platform_event_pipeline_id'}
    >
      {(errors) => (
        <>
          <Group title="When" className="grid-cols-2">
            <SelectField
              label="Platform event"
              choices={EVENTS}
              hint={
                type
                  ? `${eventCatalog[type].description} Its webhook fires it too.`
                  : 'Every flow has a webhook, with a token of its own.'
              }
              {...bind('type')}
            />
            {type && (
              <SelectField
                label="Only from"
                choices={choicesFor(targets.pipelines, 'Any pipeline')}
                error={errors.platform_event_pipeline_id}
                {...bind('pipelineId')}
              />
            )}
          </Group>
          <Group title="Events">
            <StepList
              field="events"
              noun="event"
              empty="A flow needs at least one event."
              steps={events}
              onChange={(steps) => change({ events: steps })}
              {...{ targets, errors }}
            />
          </Group>
        </>
      )}
    </AutomationDialog>
  );
}
