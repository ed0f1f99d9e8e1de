import { z } from 'zod';
import { eventCatalog, eventTypes, eventTypeSchema, severities } from '../../core/events/catalog';
import { cloudEventSchema } from '../../core/events/views';
import { store } from '../../store/client';
import { idSchema, pageOf, paging } from '../inputs';
import { pageFrom, readPage } from '../listing';
import { defineOperation } from '../operation';
import { toCloudEvent } from './cloud-event';
import { tellerFor, toldEvent } from './told';

export const listEventTypes = defineOperation({
  name: 'listEventTypes',
  summary: 'List the types of event that can be subscribed to',
  permission: 'view',
  input: z.strictObject(paging),
  output: pageOf(
    z.object({
      type: z.enum(eventTypes),
      name: z.string(),
      label: z.string(),
      severity: z.enum(severities),
      description: z.string(),
    }),
  ),
  run: async (page) =>
    pageFrom(
      eventTypes.map((type) => ({ type, ...eventCatalog[type] })),
      page,
    ),
});

export const listEvents = defineOperation({
  name: 'listEvents',
  summary: 'List the stored events, newest first',
  permission: 'view',
  input: z.strictObject({
    type: eventTypeSchema.optional(),
    pipelineId: idSchema.optional(),
    jobId: idSchema.optional().describe("A run's id"),
    ...paging,
  }),
  output: pageOf(cloudEventSchema),
  async run({ type, pipelineId, jobId, ...page }, { caller }) {
    const where = { type: type ?? { in: eventTypes }, pipelineId, runId: jobId };
    const { items, total } = await readPage(store().event, { where, orderBy: { position: 'desc' } }, page);
    const tell = await tellerFor(caller.role);
    return { items: items.map((event) => toCloudEvent(toldEvent(event, tell))), total };
  },
});
