import { z } from 'zod';
import { isRowproofError } from '../../core/errors';
import { store } from '../../store/client';
import { idSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { startRun } from '../runs/start';

export const validateAll = defineOperation({
  name: 'validateAll',
  summary: 'Start a run, with its saved options, of every entity that is not being validated already',
  permission: 'run',
  input: z.strictObject({ pipelineId: idSchema.optional().describe('By default, every pipeline') }),
  output: z.object({ jobIds: z.array(z.string()) }),
  async run(where, { caller }) {
    if (where.pipelineId !== undefined) await findPipeline(where.pipelineId);
    const entities = await store().entity.findMany({
      where,
      select: { id: true, pipelineId: true },
      orderBy: [{ pipeline: { createdAt: 'asc' } }, { sourceTable: 'asc' }],
    });
    const jobIds: string[] = [];
    for (const { id: entityId, pipelineId } of entities) {
      try {
        jobIds.push((await startRun(caller, { pipelineId, entityId })).jobId);
      } catch (error) {
        // An entity that was deleted meanwhile needs no run either.
        if (!isRowproofError(error) || !['RUN_ALREADY_ACTIVE', 'NOT_FOUND'].includes(error.code)) throw error;
      }
    }
    return { jobIds };
  },
});
