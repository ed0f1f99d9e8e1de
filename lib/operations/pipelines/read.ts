import { z } from 'zod';
import { pipelineSchema } from '../../core/views';
import { store } from '../../store/client';
import { byId, pageOf, paging } from '../inputs';
import { oldestFirst, readPage } from '../listing';
import { defineOperation } from '../operation';
import { findPipeline, toPipelineView, withEnds } from './pipeline';

export const listPipelines = defineOperation({
  name: 'listPipelines',
  summary: 'List pipelines',
  permission: 'view',
  input: z.strictObject(paging),
  output: pageOf(pipelineSchema),
  run: (page) =>
    readPage(store().pipeline, { include: withEnds, orderBy: oldestFirst }, page, toPipelineView),
});

export const getPipeline = defineOperation({
  name: 'getPipeline',
  summary: 'Read a pipeline',
  permission: 'view',
  input: byId,
  output: pipelineSchema,
  run: async ({ id }) => toPipelineView(await findPipeline(id)),
});
