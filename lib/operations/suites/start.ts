import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { isRowproofError } from '../../core/errors';
import { store } from '../../store/client';
import { idSchema } from '../inputs';
import { type Context, defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { startRun } from '../runs/start';

/** Starts a run of each entity that has none under way. */
async function startAll(
  { pipelineId, options }: Partial<Pick<z.output<typeof startRun.input>, 'pipelineId' | 'options'>>,
  { caller }: Context,
): Promise<{ id: string; jobIds: string[] }> {
  if (pipelineId !== undefined) await findPipeline(pipelineId);
  const entities = await store().entity.findMany({
    where: { pipelineId },
    select: { id: true, pipelineId: true },
    orderBy: [{ pipeline: { createdAt: 'asc' } }, { sourceTable: 'asc' }],
  });
  const suite = { id: randomUUID(), entityIds: entities.map(({ id }) => id) };
  await store().suite.createMany({ data: { ...suite, pipelineId, startedBy: caller.email } });
  const jobIds: string[] = [];
  for (const { id: entityId, ...entity } of entities) {
    try {
      jobIds.push((await startRun({ ...caller, suite }, { ...entity, entityId, options })).jobId);
    } catch (error) {
      // An entity that was deleted meanwhile needs no run either.
      if (!isRowproofError(error) || !['RUN_ALREADY_ACTIVE', 'NOT_FOUND'].includes(error.code)) throw error;
    }
  }
  return { id: suite.id, jobIds };
}

const output = z.object({ id: z.string().describe("The suite's"), jobIds: z.array(z.string()) });

export const startSuite = defineOperation({
  name: 'startSuite',
  summary: "Start a suite: a run of each of a pipeline's entities that is not being validated already",
  permission: 'run',
  input: startRun.input.pick({ pipelineId: true, options: true }),
  output,
  run: startAll,
});

export const validateAll = defineOperation({
  name: 'validateAll',
  summary: 'Start a suite of every entity that is not being validated already',
  permission: 'run',
  input: z.strictObject({ pipelineId: idSchema.optional().describe('By default, every pipeline') }),
  output,
  run: startAll,
});
