'use client';

import { useState } from 'react';
import { saveEntity, update as savePipeline } from '@/app/actions/pipelines';
import type { RunOptions } from '@/lib/core/run/options';
import { type GivenOptions, sameSetting, withDefaults } from '@/lib/core/run/saved-options';
import type { EntityView, PipelineView } from '@/lib/core/views';
import { type SaveState, type Seen, useSave } from '../ui/use-save';
import { tabOfField } from './run-draft';

export const holders = ['entity', 'pipeline'] as const;
export type Holder = (typeof holders)[number];
export type Layers = Record<Holder, GivenOptions>;

export const holderLabels: Record<Holder, string> = { entity: 'this entity', pipeline: 'the pipeline' };

/** An option that is set back to what it would be anyway is no longer held, so that it follows the layer below. */
function changed(held: GivenOptions, changes: GivenOptions, below: RunOptions): GivenOptions {
  return Object.fromEntries(
    Object.entries({ ...held, ...changes }).filter(
      ([name, value]) => !(name in changes && sameSetting(value, below[name as keyof RunOptions])),
    ),
  );
}

/** It lays the dialog's changes over what is held, or else clears that. */
type Saver = SaveState<{ clear: boolean }>;

/** What the entity and its pipeline held when the dialog opened, or after its last save. */
export function useSavedOptions(
  { pipeline, entity }: { pipeline: PipelineView; entity: EntityView },
  changes: GivenOptions,
  onSaved: (layers: Layers) => void,
): { layers: Layers; savers: Record<Holder, Saver> } {
  const [layers, setLayers] = useState<Layers>({ entity: entity.options, pipeline: pipeline.options });
  const done =
    (holder: Holder) =>
    ({ options }: { options: GivenOptions }): void => {
      setLayers({ ...layers, [holder]: options });
      onSaved({ ...layers, [holder]: options });
    };
  const showsField = (field: string): boolean => tabOfField(field) !== undefined;
  // They name the columns of one table.
  const { epochUnits: _, ...shared } = changes;
  const savers = {
    entity: useSave(
      entity,
      ({ clear, version }: { clear: boolean } & Seen) =>
        saveEntity({
          pipelineId: pipeline.id,
          id: entity.id,
          version,
          options: clear ? null : changed(layers.entity, changes, withDefaults(layers.pipeline)),
        }),
      done('entity'),
      showsField,
      { submitsForm: false },
    ),
    pipeline: useSave(
      pipeline,
      ({ clear, version }: { clear: boolean } & Seen) =>
        savePipeline({
          id: pipeline.id,
          version,
          options: clear ? null : changed(layers.pipeline, shared, withDefaults()),
        }),
      done('pipeline'),
      showsField,
      { submitsForm: false },
    ),
  };
  return { layers, savers };
}
