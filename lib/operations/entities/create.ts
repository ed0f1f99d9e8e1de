import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { withHiddenValues } from '../../core/access/shown-entity';
import { at } from '../../core/at';
import { entitySchema } from '../../core/views';
import { quoteAll } from '../../core/wording';
import { storedRestrictionsOfBoth } from '../access/withheld';
import { idSchema, pageOf } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { storedOptions } from '../pipelines/saved-options';
import { completeDefinition, definitionSchema, storedDefinition, toEntityViews } from './entity';
import { resolveDefinitions } from './resolve';

export const createEntities = defineOperation({
  name: 'createEntities',
  summary: 'Add many entities at once: all of them or none',
  permission: 'configure',
  input: z.strictObject({ pipelineId: idSchema, entities: z.array(definitionSchema).min(1).max(1000) }),
  output: pageOf(entitySchema),
  async run({ pipelineId, entities }, { caller, write }) {
    const pipeline = await findPipeline(pipelineId);
    const restrictions = await storedRestrictionsOfBoth(pipeline, caller.role);
    const wanted = entities.map((entity) =>
      withHiddenValues(completeDefinition(entity), undefined, restrictions),
    );
    const definitions = await resolveDefinitions(pipeline, caller.role, wanted);
    const data = definitions.map((definition, index) => ({
      id: randomUUID(),
      pipelineId,
      createdAt: new Date(),
      ...storedDefinition(definition),
      options: storedOptions(at(entities, index).options),
    }));
    const summary = `Added ${quoteAll(data.map(({ sourceTable }) => sourceTable))} to the pipeline "${pipeline.name}"`;
    await write(pipelineId, summary, (transaction) => transaction.entity.createMany({ data }));
    return { items: await toEntityViews(caller, pipeline, data), total: data.length };
  },
});

export const createEntity = defineOperation({
  name: 'createEntity',
  summary: 'Add an entity: one table pair',
  permission: 'configure',
  input: definitionSchema.extend({ pipelineId: idSchema }),
  output: entitySchema,
  run: async ({ pipelineId, ...entity }, { caller }) =>
    at((await createEntities(caller, { pipelineId, entities: [entity] })).items, 0),
});
