'use client';

import { CircleAlert, RotateCcw, Save } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useEffect, useState } from 'react';
import { start as startRun } from '@/app/actions/runs';
import { optionFields, type Tab, tabLabels } from '@/lib/core/run/option-fields';
import type { RunOptions } from '@/lib/core/run/options';
import { withDefaults } from '@/lib/core/run/saved-options';
import type { EntityColumns, EntityView, PipelineView } from '@/lib/core/views';
import { entityColumnsRoute } from '../links';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Note } from '../ui/note';
import { useAction } from '../ui/use-action';
import { useOnChange } from '../ui/use-change';
import { useDraft } from '../ui/use-draft';
import { useRead } from '../ui/use-read';
import { ColumnsTab } from './columns-tab';
import { GeneralTab } from './general-tab';
import { MatchingTab } from './matching-tab';
import type { TabProps } from './option-control';
import {
  blankDraft,
  changedOptions,
  countChanges,
  givenOptions,
  type RunDraft,
  tabOfField,
  toRequest,
} from './run-draft';
import { SavedList } from './saved-list';
import { type Holder, holderLabels, holders, useSavedOptions } from './use-saved-options';

interface Props {
  pipeline: PipelineView;
  entity: EntityView;
  initial: RunDraft;
  /** The option to open at. */
  focus?: keyof RunOptions;
  maySave: boolean;
  onStarted: (jobId: string) => void;
  onClose: () => void;
}

const TABS = Object.keys(tabLabels) as Tab[];

export function OptionsDialog({
  pipeline,
  entity,
  initial,
  focus,
  maySave,
  onStarted,
  onClose,
}: Props): ReactNode {
  const draft = useDraft(initial);
  const described = useRead<EntityColumns>(entityColumnsRoute(entity));
  const [tab, setTab] = useState<Tab>(focus ? optionFields[focus].tab : 'general');
  const [tabs, setTabs] = useState<HTMLElement | null>(null);
  // Some fields show only once the columns are read.
  const columnsRead = focus === 'epochUnits' && described.isSuccess;
  useEffect(() => tabs?.querySelector<HTMLElement>(`[name="${focus}"]`)?.focus(), [tabs, focus, columnsRead]);

  const own = draft.values.options;
  const { layers, savers } = useSavedOptions({ pipeline, entity }, givenOptions(own), (now) => {
    const unsaved = changedOptions(own, withDefaults(now.pipeline, now.entity));
    draft.change({ options: Object.fromEntries(unsaved.map((name) => [name, own[name]])) });
  });
  const starting = useAction(
    startRun,
    ({ jobId }) => onStarted(jobId),
    (field) => tabOfField(field) !== undefined,
  );
  // Only the latest attempt's refusal is shown.
  const [tried, setTried] = useState<Holder>();
  const { fields: errors, message } = tried ? savers[tried] : starting;
  const busy = starting.busy || holders.some((holder) => savers[holder].busy);
  function start(): void {
    setTried(undefined);
    starting.submit(toRequest(entity, draft.values, described.data));
  }
  function save(holder: Holder, clear: boolean): void {
    setTried(holder);
    savers[holder].submit({ clear });
  }
  const faulty = Object.keys(errors).map(tabOfField);
  useOnChange(faulty.join(), () => faulty.includes(tab) || setTab(faulty[0] ?? tab));

  const saved = withDefaults(layers.pipeline, layers.entity);
  const shared: TabProps = {
    draft,
    options: { ...saved, ...own },
    setOptions: (changes) => draft.change({ options: { ...own, ...changes } }),
    layers,
    errors,
  };
  const changes = (of: Tab): number => countChanges(entity, draft.values, saved, of);
  const countsOnly = shared.options.countOnly === true;
  const panels: Record<Tab, ReactNode> = {
    general: <GeneralTab pipeline={pipeline} {...shared} />,
    columns: <ColumnsTab {...{ entity, described, ...shared }} />,
    matching: <MatchingTab entity={entity} {...shared} />,
  };

  return (
    <Dialog
      steady
      size="large"
      title="Validator options"
      description={`${entity.sourceTable} on ${pipeline.source.name}, against ${entity.targetTable ?? 'its copy'} on ${pipeline.target.name}`}
      onClose={onClose}
      onSubmit={start}
      action={{ busy: starting.busy, message }}
      label="Start validation"
      disabled={busy}
      footer={
        <>
          <Button
            look="quiet"
            icon={RotateCcw}
            disabled={!TABS.some(changes)}
            onClick={() => draft.change(blankDraft(entity))}
          >
            Reset
          </Button>
          {maySave &&
            holders.map((holder) => (
              <Button
                key={holder}
                look="quiet"
                icon={Save}
                title="Every later run starts from the changed options. Conditions, the key and the columns are not saved."
                busy={savers[holder].busy}
                disabled={busy || Object.keys(own).length === 0}
                onClick={() => save(holder, false)}
              >
                Save for {holderLabels[holder]}
              </Button>
            ))}
          <span className="flex-1" />
        </>
      }
    >
      <Tabs.Root
        ref={setTabs}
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
              {faulty.includes(one) && (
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
      <SavedList layers={layers} onClear={maySave ? (holder) => save(holder, true) : undefined} />
    </Dialog>
  );
}
