'use client';

import { CircleAlert, RotateCcw } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import type { Action, EntityColumns, EntityView, PipelineView } from '@/lib/core/views';
import { entityColumnsRoute } from '../links';
import { Button } from '../ui/button';
import { Dialog, DialogButtons } from '../ui/dialog';
import { Note } from '../ui/note';
import { useAction } from '../ui/use-action';
import { useDraft } from '../ui/use-draft';
import { useRead } from '../ui/use-read';
import { ColumnsTab } from './columns-tab';
import { GeneralTab } from './general-tab';
import { MatchingTab } from './matching-tab';
import { type Tab, tabLabels } from './option-fields';
import { blankDraft, countChanges, type RunDraft, tabOfField, toRequest } from './run-draft';

interface Props {
  pipeline: PipelineView;
  entity: EntityView;
  initial: RunDraft;
  start: Action<object, { jobId: string }>;
  onStarted: (jobId: string) => void;
  onClose: () => void;
}

const TABS = Object.keys(tabLabels) as Tab[];

export function OptionsDialog({ pipeline, entity, initial, start, onStarted, onClose }: Props): ReactNode {
  const draft = useDraft(initial);
  const described = useRead<EntityColumns>(entityColumnsRoute(entity));
  const [tab, setTab] = useState<Tab>('general');

  const startAndShowFault: typeof start = async (request) => {
    const result = await start(request);
    const faulty = result.ok ? [] : Object.keys(result.error.fields ?? {}).map(tabOfField);
    if (!faulty.includes(tab)) setTab(faulty[0] ?? tab);
    return result;
  };
  const {
    submit,
    busy,
    fields: errors,
    message,
  } = useAction(
    startAndShowFault,
    ({ jobId }) => onStarted(jobId),
    (field) => tabOfField(field) !== undefined,
  );
  const changes = (of: Tab): number => countChanges(entity, draft.values, of);
  const countsOnly = draft.values.options.countOnly === true;
  const panels: Record<Tab, ReactNode> = {
    general: <GeneralTab {...{ pipeline, draft, errors }} />,
    columns: <ColumnsTab {...{ entity, described, draft, errors }} />,
    matching: <MatchingTab {...{ entity, draft, errors }} />,
  };

  return (
    <Dialog
      steady
      size="large"
      title="Validator options"
      description={`${entity.sourceTable} on ${pipeline.source.name}, against ${entity.targetTable ?? 'its copy'} on ${pipeline.target.name}`}
      error={message}
      onClose={onClose}
      onSubmit={() => submit(toRequest(entity, draft.values, described.data))}
      footer={
        <>
          <Button
            look="quiet"
            icon={RotateCcw}
            disabled={!TABS.some(changes)}
            onClick={() => draft.change(blankDraft(entity))}
            className="mr-auto"
          >
            Reset
          </Button>
          <DialogButtons label="Start validation" busy={busy} onClose={onClose} />
        </>
      }
    >
      <Tabs.Root
        value={tab}
        onValueChange={(to) => setTab(to as Tab)}
        className="flex min-h-0 flex-1 flex-col"
      >
        <Tabs.List aria-label="Options" className="flex gap-5 border-b px-5">
          {TABS.map((one) => (
            <Tabs.Trigger
              key={one}
              value={one}
              className="-mb-px flex h-9 cursor-pointer items-center gap-1.5 border-b-2 border-transparent font-medium text-soft data-[state=active]:border-accent data-[state=active]:text-ink"
            >
              {tabLabels[one]}
              {changes(one) > 0 && (
                <span className="relative rounded-full bg-accent-tint px-1.5 text-xs text-accent">
                  {changes(one)}
                  <span className="sr-only"> changed</span>
                </span>
              )}
              {Object.keys(errors).some((field) => tabOfField(field) === one) && (
                <CircleAlert role="img" aria-label="has an error" className="size-4 text-bad" />
              )}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {TABS.map((one) => (
          <Tabs.Content key={one} value={one} className="min-h-0 flex-1 overflow-y-auto -outline-offset-2">
            <fieldset disabled={countsOnly && one !== 'general'} className="grid min-w-0 gap-5 p-5">
              <Note kind="info">
                {countsOnly &&
                  one !== 'general' &&
                  'Count only reads no row, so nothing on this tab applies.'}
              </Note>
              {panels[one]}
            </fieldset>
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Dialog>
  );
}
