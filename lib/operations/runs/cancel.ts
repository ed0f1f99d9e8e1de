import { runSummarySchema } from '../../core/run/summary';
import { emptyRuns } from '../../store/differences/sweep';
import { dropJobs } from '../../store/jobs';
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
    await write(jobId, `Cancelled a run of "${spec.sourceTable}"`, async (transaction) => {
      await dropJobs(transaction, { subjectId: jobId, kinds: ['run', 'slice'] });
      const { count } = await transaction.run.updateMany({
        where: { id: jobId, status: { in: ['PENDING', 'RUNNING'] } },
        data: { status: 'CANCELLED', endedAt: new Date() },
      });
      if (count > 0) await emptyRuns(transaction, [jobId]);
    });
    return getRun(caller, { jobId });
  },
});
