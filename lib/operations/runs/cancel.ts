import { runSummarySchema } from '../../core/run/summary';
import { defineOperation } from '../operation';
import { byJobId, getRun } from './read';
import { findRun, frozenOf } from './run';

export const cancelRun = defineOperation({
  name: 'cancelRun',
  summary: 'Cancel a run. One that has already ended is left as it is',
  permission: 'run',
  input: byJobId,
  output: runSummarySchema,
  async run({ jobId }, { caller, write }) {
    const { spec } = frozenOf(await findRun(jobId));
    // The worker sees the status at its next heartbeat and stops its queries; it can write nothing more.
    await write(jobId, `Cancelled a run of "${spec.sourceTable}"`, async (transaction) => {
      const where = { id: jobId, status: { in: ['PENDING', 'RUNNING'] } };
      const { count } = await transaction.run.updateMany({
        where,
        data: { status: 'CANCELLED', endedAt: new Date() },
      });
      if (count === 0) return;
      await transaction.difference.deleteMany({ where: { runId: jobId } });
      await transaction.slice.deleteMany({ where: { runId: jobId } });
    });
    return getRun(caller, { jobId });
  },
});
