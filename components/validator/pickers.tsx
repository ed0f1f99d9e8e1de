'use client';

import { ChevronRight, LoaderCircle } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useTransition } from 'react';
import type { EntityView, PipelineView } from '@/lib/core/views';
import { validatorLink } from '../links';
import { type Choice, numbered, SelectField } from '../ui/fields';

type Named = Pick<EntityView, 'id' | 'sourceTable' | 'targetTable'>;

export interface Picked {
  pipelines: PipelineView[];
  pipeline: PipelineView | undefined;
  entities: Named[];
  entity: EntityView | undefined;
}

export function Pickers({ pipelines, pipeline, entities, entity }: Picked): ReactNode {
  const router = useRouter();
  const [loading, startLoading] = useTransition();
  const go = (address: string): void => startLoading(() => router.push(address));
  const none = (text: string, shown: boolean): Choice[] => (shown ? [['', text]] : []);
  const labelOf = ({ sourceTable, targetTable }: Named): string =>
    targetTable && targetTable !== sourceTable ? `${sourceTable} → ${targetTable}` : sourceTable;
  return (
    <>
      <SelectField
        bare
        label="Pipeline"
        className="w-56"
        choices={[
          ...none('Choose a pipeline', !pipeline),
          ...numbered(pipelines.map(({ id, name }): Choice => [id, name])),
        ]}
        value={pipeline?.id ?? ''}
        onChange={(id) => go(`/data-comparison?pipelineId=${id}`)}
      />
      <ChevronRight aria-hidden className="size-4 shrink-0 text-soft" />
      <SelectField
        bare
        label="Entity"
        className="w-72"
        disabled={entities.length === 0}
        choices={[
          ...none('Choose an entity', !entity),
          ...numbered(entities.map((one): Choice => [one.id, labelOf(one)])),
        ]}
        value={entity?.id ?? ''}
        onChange={(id) => pipeline && go(validatorLink({ pipelineId: pipeline.id, id }))}
      />
      {loading && (
        <LoaderCircle role="img" aria-label="Loading" className="size-4 shrink-0 animate-spin text-soft" />
      )}
    </>
  );
}
