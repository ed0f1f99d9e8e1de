import { RowproofError } from '../../core/errors';
import type { FrozenRun } from '../../core/run/frozen';
import { optionsSchema } from '../../core/run/options';
import { enqueue } from '../../store/jobs';
import { raiseRunStarted } from '../events/run-events';
import { defineOperation } from '../operation';
import { byJobId } from './read';
import { findRun, frozenOf, isResumable, outcomeOf, runJob } from './run';
import { acceptedSchema, refuseSecondRun } from './start';

export const resumeRun = defineOperation({
  name: 'resumeRun',
  summary: 'Go on with a run that timed out, from its finished key ranges',
  permission: 'run',
  input: byJobId.extend({ maxRuntimeSeconds: optionsSchema.shape.maxRuntimeSeconds.unwrap().optional() }),
  output: acceptedSchema,
  async run({ jobId, maxRuntimeSeconds }, { caller, write }) {
    const run = await findRun(jobId);
    const refusal = new RowproofError(
      'CONFLICT',
      'Only a run that timed out while it was reading rows can be resumed. Start a new run.',
    );
    if (!isResumable(run)) throw refusal;
    const { spec, ...rest } = frozenOf(run);
    const options = {
      ...spec.options,
      maxRuntimeSeconds: maxRuntimeSeconds ?? spec.options.maxRuntimeSeconds,
    };
    const frozen: FrozenRun = { ...rest, spec: { ...spec, options }, role: caller.role };
    const outcome = JSON.stringify({ ...outcomeOf(run), errorCode: null, errorMessage: null });
    await write(jobId, `Resumed a run of "${spec.sourceTable}"`, async (transaction) => {
      const data = {
        status: 'PENDING',
        frozen: JSON.stringify(frozen),
        outcome,
        progress: null,
        endedAt: null,
      };
      if (
        (await transaction.run.updateMany({ where: { id: jobId, status: 'FAILED', emptied: false }, data }))
          .count === 0
      )
        throw refusal;
      await enqueue(transaction, [runJob(jobId)]);
      await raiseRunStarted(transaction, jobId);
    }).catch(refuseSecondRun(run.entityId));
    return { jobId, status: 'PENDING' as const, startedAt: run.startedAt.toISOString() };
  },
});
