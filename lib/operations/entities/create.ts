import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { withHiddenValues } from '../../core/access/shown-entity';
import { at } from '../../core/at';
import { entitySchema } from '../../core/views';
import { quoteAll } from '../../core/wording';
import { type Entity, lockName } from '../../store/client';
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
  input: z.strictObject({
    pipelineId: idSchema,
    entities: z.array(definitionSchema).min(1).max(1000),
    allowRepeats: z
      .boolean()
      .default(false)
      .describe('Without it, an entity that the pipeline has already is answered, and not added again'),
  }),
  output: pageOf(entitySchema),
  async run({ pipelineId, entities, allowRepeats }, { caller, write }) {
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
    const stored = await write(pipelineId, summary, async (transaction) => {
      await lockName(transaction, `entities of ${pipelineId}`);
      const held = allowRepeats ? [] : await transaction.entity.findMany({ where: { pipelineId } });
      const twins = new Map(held.map((entity) => [entity.definition + entity.options, entity]));
      const twinOf = (entity: Entity): Entity | undefined => twins.get(entity.definition + entity.options);
      await transaction.entity.createMany({ data: data.filter((entity) => !twinOf(entity)) });
      return data.map((entity) => twinOf(entity) ?? entity);
    });
    return { items: await toEntityViews(caller, pipeline, stored), total: stored.length };
  },
});

export const createEntity = defineOperation({
  name: 'createEntity',
  summary: 'Add an entity: one table pair',
  permission: 'configure',
  input: definitionSchema.extend({ pipelineId: idSchema }),
  output: entitySchema,
  run: async ({ pipelineId, ...entity }, { caller }) =>
    at((await createEntities(caller, { pipelineId, entities: [entity], allowRepeats: true })).items, 0),
});
