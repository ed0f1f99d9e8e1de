import { z } from 'zod';
import { invalidField } from '../../core/errors';
import { eventTypeSchema } from '../../core/events/catalog';
import { store } from '../../store/client';
import { idSchema } from '../inputs';

export const eventTypesSchema = z.array(eventTypeSchema).max(100);

export const pipelineIdsSchema = z
  .array(idSchema)
  .max(1000)
  .describe('Only events of these pipelines; empty means all');

export function distinct<T>(items: T[]): T[] {
  return [...new Set(items)];
}

/** The order of these lists means nothing, so another order is no change. */
export function sortedInterest({
  eventTypes,
  pipelineIds,
}: Record<'eventTypes' | 'pipelineIds', string[]>): object {
  return { eventTypes: eventTypes.toSorted(), pipelineIds: pipelineIds.toSorted() };
}

/** A deleted pipeline may stay in the list: dropping the last one would widen it to all. */
export async function checkedPipelineIds(ids: string[], saved: string[] = []): Promise<string[]> {
  const pipelines = await store().pipeline.findMany({ where: { id: { in: ids } }, select: { id: true } });
  const known = new Set([...saved, ...pipelines.map(({ id }) => id)]);
  const unknown = ids.find((id) => !known.has(id));
  if (unknown) throw invalidField('pipelineIds', `There is no pipeline with the id "${unknown}".`);
  return distinct(ids);
}
