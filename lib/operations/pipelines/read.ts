import { z } from 'zod';
import { pipelineSchema } from '../../core/views';
import { store } from '../../store/client';
import { byId, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline, toPipelineView, withEnds } from './pipeline';

export const listPipelines = defineOperation({
  name: 'listPipelines',
  summary: 'List pipelines',
  permission: 'view',
  input: z.strictObject(paging),
  output: pageOf(pipelineSchema),
  async run({ limit, offset }) {
    const pipelines = await store().pipeline.findMany({
      include: withEnds,
      orderBy: [{ createdAt: 'asc' }, { id: 'asc' }],
      take: limit,
      skip: offset,
    });
    return { items: pipelines.map(toPipelineView), total: await store().pipeline.count() };
  },
});

export const getPipeline = defineOperation({
  name: 'getPipeline',
  summary: 'Read a pipeline',
  permission: 'view',
  input: byId,
  output: pipelineSchema,
  run: async ({ id }) => toPipelineView(await findPipeline(id)),
});
