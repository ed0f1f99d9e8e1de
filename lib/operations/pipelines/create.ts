import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { pipelineSchema } from '../../core/views';
import { idSchema, titleSchema } from '../inputs';
import { defineOperation } from '../operation';
import { requireConnections, toPipelineView, withEnds } from './pipeline';
import { pipelineOptionsField, storedOptions } from './saved-options';

export const createPipeline = defineOperation({
  name: 'createPipeline',
  summary: 'Add a pipeline between two connections',
  permission: 'configure',
  input: z.strictObject({
    name: titleSchema,
    sourceConnectionId: idSchema,
    targetConnectionId: idSchema,
    options: pipelineOptionsField,
  }),
  output: pipelineSchema,
  async run({ name, options, ...ends }, { write }) {
    await requireConnections(ends);
    const data = { id: randomUUID(), name, ...ends, options: storedOptions(options) };
    return toPipelineView(
      await write(data.id, `Added the pipeline "${name}"`, (transaction) =>
        transaction.pipeline.create({ data, include: withEnds }),
      ),
    );
  },
});
