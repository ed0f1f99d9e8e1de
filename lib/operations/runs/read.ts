import { z } from 'zod';
import { runSummarySchema } from '../../core/run/summary';
import { store } from '../../store/client';
import { idSchema, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { findRun, toSummary } from './run';

export const byJobId = z.strictObject({ jobId: idSchema });

export const listRuns = defineOperation({
  name: 'listRuns',
  summary: 'List runs, newest first',
  permission: 'view',
  input: z.strictObject({ entityId: idSchema.optional(), pipelineId: idSchema.optional(), ...paging }),
  output: pageOf(runSummarySchema),
  async run({ limit, offset, ...where }) {
    const runs = await store().run.findMany({
      where,
      orderBy: [{ startedAt: 'desc' }, { id: 'asc' }],
      take: limit,
      skip: offset,
    });
    return { items: runs.map(toSummary), total: await store().run.count({ where }) };
  },
});

export const getRun = defineOperation({
  name: 'getRun',
  summary: "Read a run's summary",
  permission: 'view',
  input: byJobId,
  output: runSummarySchema,
  run: async ({ jobId }) => toSummary(await findRun(jobId)),
});
