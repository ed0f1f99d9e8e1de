import { z } from 'zod';
import { invalidField } from '../../core/errors';
import { eventTypeSchema } from '../../core/events/catalog';
import type { Interest } from '../../core/events/views';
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
export function sortedInterest({ eventTypes, pipelineIds }: Record<keyof Interest, string[]>): object {
  return { eventTypes: eventTypes.toSorted(), pipelineIds: pipelineIds.toSorted() };
}

/** A deleted pipeline may stay in the list: dropping the last one would widen it to all. */
export async function changedInterest(
  changes: Partial<Interest>,
  saved: Record<keyof Interest, string[]>,
): Promise<Interest> {
  const { eventTypes = saved.eventTypes as Interest['eventTypes'], pipelineIds: ids = saved.pipelineIds } =
    changes;
  const pipelines = await store().pipeline.findMany({ where: { id: { in: ids } }, select: { id: true } });
  const known = new Set([...saved.pipelineIds, ...pipelines.map(({ id }) => id)]);
  const unknown = ids.find((id) => !known.has(id));
  if (unknown) throw invalidField('pipelineIds', `There is no pipeline with the id "${unknown}".`);
  return { eventTypes: distinct(eventTypes), pipelineIds: distinct(ids) };
}
