'use client';

import { type ReactNode, useId, useState } from 'react';
import type { FieldErrors } from '@/lib/core/errors';
import { eventCatalog, eventTypes } from '@/lib/core/events/catalog';
import type { Interest } from '@/lib/core/events/views';
import { type Choice, Group, numbered, Tick, Ticks } from '../ui/fields';
import type { Draft } from '../ui/use-draft';

interface Props {
  draft: Draft<Interest>;
  pipelines: readonly Choice[];
  errors: FieldErrors;
}

function GroupError({ children }: { children: string | undefined }): ReactNode {
  return (
    children && (
      <p role="alert" className="col-span-full text-xs text-bad">
        {children}
      </p>
    )
  );
}

export function pipelineName(pipelines: readonly Choice[], id: string): string {
  return pipelines.find(([known]) => known === id)?.[1] ?? 'A deleted pipeline';
}

export function InterestFields({ draft: { values, change, bind }, pipelines, errors }: Props): ReactNode {
  const name = useId();
  const { pipelineIds } = values;
  const [all, setAll] = useState(pipelineIds.length === 0);
  const takeAll = (on: boolean): void => {
    setAll(on);
    change({ pipelineIds: [] });
  };
  const offered = [...new Set([...pipelines.map(([id]) => id), ...pipelineIds])];
  return (
    <>
      <Group title="Events" className="grid-cols-[repeat(auto-fill,minmax(15rem,1fr))]">
        <Ticks
          choices={eventTypes.map((type) => [type, eventCatalog[type].label, eventCatalog[type].description])}
          {...bind('eventTypes')}
        />
        <GroupError>{errors.eventTypes}</GroupError>
      </Group>
      <Group title="Pipelines">
        <div className="flex gap-5">
          <Tick
            type="radio"
            name={name}
            label="All pipelines and apps"
            checked={all}
            onChange={() => takeAll(true)}
          />
          <Tick
            type="radio"
            name={name}
            label="Only some pipelines"
            disabled={offered.length === 0}
            checked={!all}
            onChange={() => takeAll(false)}
          />
        </div>
        {!all && (
          <div className="grid max-h-36 gap-1.5 overflow-y-auto rounded-md border p-2.5 wrap-anywhere">
            <Ticks
              choices={numbered(offered.map((id) => [id, pipelineName(pipelines, id)]))}
              {...bind('pipelineIds')}
            />
          </div>
        )}
        {!all && pipelineIds.length === 0 && (
          <p className="text-xs text-warn">Tick at least one, or all of them count.</p>
        )}
        <GroupError>{errors.pipelineIds}</GroupError>
      </Group>
    </>
  );
}
