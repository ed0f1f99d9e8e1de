import { at } from '../../core/at';
import { entitySchema } from '../../core/views';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import {
  completeDefinition,
  definitionOf,
  definitionSchema,
  editableEntity,
  entityAddress,
  findEntity,
  storedDefinition,
  toEntityViews,
} from './entity';
import { resolveDefinitions } from './resolve';

export const updateEntity = defineOperation({
  name: 'updateEntity',
  summary: "Change an entity's tables, key, mapping, filter or field functions. Null clears a field",
  permission: 'configure',
  input: entityAddress.extend(definitionSchema.partial().shape),
  output: entitySchema,
  edits: async ({ pipelineId, id }, client) => editableEntity(await findEntity({ pipelineId, id }, client)),
  async run({ pipelineId, id, ...changes }, { caller, write }) {
    const pipeline = await findPipeline(pipelineId);
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    const wanted = completeDefinition({
      ...definitionOf(await findEntity({ pipelineId, id })),
      ...Object.fromEntries(given),
    });
    const data = storedDefinition(at(await resolveDefinitions(pipeline, caller.role, [wanted]), 0));
    const summary = `Changed the entity "${data.sourceTable}" of "${pipeline.name}"`;
    return at(
      await toEntityViews(caller, [
        await write(id, summary, (transaction) => transaction.entity.update({ where: { id }, data })),
      ]),
      0,
    );
  },
});
