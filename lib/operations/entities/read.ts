import { z } from 'zod';
import { at } from '../../core/at';
import { entitySchema } from '../../core/views';
import { store } from '../../store/client';
import { idSchema, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { entityAddress, findEntity, toEntityViews } from './entity';

export const listEntities = defineOperation({
  name: 'listEntities',
  summary: "List a pipeline's entities, each with its last run",
  permission: 'view',
  input: z.strictObject({ pipelineId: idSchema, ...paging }),
  output: pageOf(entitySchema),
  async run({ pipelineId, limit, offset }, { caller }) {
    const pipeline = await findPipeline(pipelineId);
    const entities = await store().entity.findMany({
      where: { pipelineId },
      orderBy: [{ sourceTable: 'asc' }, { createdAt: 'asc' }, { id: 'asc' }],
      take: limit,
      skip: offset,
    });
    return { items: await toEntityViews(caller, pipeline, entities), total: pipeline._count.entities };
  },
});

export const getEntity = defineOperation({
  name: 'getEntity',
  summary: 'Read an entity',
  permission: 'view',
  input: entityAddress,
  output: entitySchema,
  async run(where, { caller }) {
    const entity = await findEntity(where);
    return at(await toEntityViews(caller, await findPipeline(where.pipelineId), [entity]), 0);
  },
});
