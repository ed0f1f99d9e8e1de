'use server';

import { createEntities } from '@/lib/operations/entities/create';
import { deleteEntity } from '@/lib/operations/entities/delete';
import { updateEntity } from '@/lib/operations/entities/update';
import { createPipeline } from '@/lib/operations/pipelines/create';
import { deletePipeline } from '@/lib/operations/pipelines/delete';
import { updatePipeline } from '@/lib/operations/pipelines/update';
import { act, type Acted } from '@/lib/transport/action';

export async function create(input: unknown): Acted<typeof createPipeline> {
  return act(createPipeline, input);
}

export async function update(input: unknown): Acted<typeof updatePipeline> {
  return act(updatePipeline, input);
}

export async function remove(input: unknown): Acted<typeof deletePipeline> {
  return act(deletePipeline, input);
}

export async function addEntities(input: unknown): Acted<typeof createEntities> {
  return act(createEntities, input);
}

export async function saveEntity(input: unknown): Acted<typeof updateEntity> {
  return act(updateEntity, input);
}

export async function removeEntity(input: unknown): Acted<typeof deleteEntity> {
  return act(deleteEntity, input);
}
