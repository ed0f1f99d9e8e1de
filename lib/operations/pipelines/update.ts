import { sides } from '../../core/side';
import { pipelineSchema } from '../../core/views';
import { keepMasks } from '../access/keep-masks';
import { byId } from '../inputs';
import { defineOperation } from '../operation';
import { createPipeline } from './create';
import { editablePipeline, findPipeline, requireConnections, toPipelineView, withEnds } from './pipeline';
import { storedOptions } from './saved-options';

export const updatePipeline = defineOperation({
  name: 'updatePipeline',
  summary: 'Rename a pipeline, or change its connections or saved options',
  permission: 'configure',
  input: byId.extend(createPipeline.input.partial().shape),
  output: pipelineSchema,
  edits: async ({ id }, client) => editablePipeline(await findPipeline(id, client)),
  async run({ id, name, options, ...ends }, { write }) {
    const before = await findPipeline(id);
    await requireConnections(ends);
    const moves = sides
      .map((side) => ({ from: before[side], to: ends[`${side}ConnectionId`] ?? before[side].id }))
      .filter(({ from, to }) => from.id !== to);
    if (moves.length > 0) await keepMasks({ moves });
    const summary = `Changed the pipeline "${before.name}"`;
    const data = { name, ...ends, options: options === undefined ? undefined : storedOptions(options) };
    return toPipelineView(
      await write(id, summary, (transaction) =>
        transaction.pipeline.update({ where: { id }, data, include: withEnds }),
      ),
    );
  },
});
