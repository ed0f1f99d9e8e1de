import { RowproofError } from '../../core/errors';
import { suiteBriefSchema } from '../../core/run/suite-view';
import { isActive } from '../../core/run/summary';
import { store } from '../../store/client';
import { emptyRuns, sweepRun } from '../../store/differences/sweep';
import { dropJobs } from '../../store/jobs';
import { byId } from '../inputs';
import { defineDeletion, defineOperation } from '../operation';
import { briefOf } from './read';
import { describeSuite, findSuite } from './suite';

const ACTIVE = { in: ['PENDING', 'RUNNING'] };

export const cancelSuite = defineOperation({
  name: 'cancelSuite',
  summary: 'Cancel a suite with its active runs. One that has already ended is left as it is',
  permission: 'run',
  input: byId,
  output: suiteBriefSchema,
  async run({ id }, { caller, write }) {
    const suite = await findSuite(id);
    const where = { suiteId: id, status: ACTIVE };
    await write(id, `Cancelled ${await describeSuite(suite)}`, async (transaction) => {
      // A sign-off owns the jobs of its runs.
      if (suite.signoff !== null) await dropJobs(transaction, { ownerId: id });
      else
        for (const run of await transaction.run.findMany({
          where,
          select: { id: true },
          orderBy: { id: 'asc' },
        }))
          await dropJobs(transaction, { subjectId: run.id, kinds: ['run', 'slice'] });
      const data = { status: 'CANCELLED', endedAt: new Date() };
      const runs = await transaction.run.updateManyAndReturn({
        where,
        data,
        select: { id: true, work: true, recorded: true },
      });
      await emptyRuns(
        transaction,
        runs.flatMap((run) => (run.work !== null || run.recorded > 0 ? run.id : [])),
      );
      await transaction.suite.updateMany({
        where: { id, status: runs.length > 0 ? undefined : ACTIVE },
        data,
      });
    });
    return briefOf(caller, await findSuite(id));
  },
});

export const deleteSuite = defineDeletion({
  name: 'deleteSuite',
  summary: 'Delete a suite that has ended, with its runs. Its repairs and their before-images are kept',
  permission: 'reconcile',
  input: byId,
  async run({ id }, { caller, write }) {
    const suite = await findSuite(id);
    if (isActive((await briefOf(caller, suite)).status))
      throw new RowproofError(
        'CONFLICT',
        'The suite is still running. Cancel it, or delete it when it has ended.',
      );
    const where = { suiteId: id };
    await write(id, `Deleted ${await describeSuite(suite)}`, async (transaction) => {
      if ((await transaction.suite.deleteMany({ where: { id, signedAt: null } })).count === 0)
        throw new RowproofError('CONFLICT', 'This sign-off is signed, so it is kept as evidence.');
      await transaction.run.updateMany({ where, data: { emptied: true } });
      const busy = { ...where, OR: [{ status: ACTIVE }, { reconciliations: { some: { status: ACTIVE } } }] };
      if ((await transaction.run.count({ where: busy })) > 0)
        throw new RowproofError(
          'CONFLICT',
          'A run of the suite is being reconciled. Delete it when that has ended.',
        );
    });
    for (const run of await store().run.findMany({
      where: { ...where, recorded: { gt: 0 } },
      select: { id: true },
    }))
      await sweepRun(run.id);
    await store().run.deleteMany({ where });
  },
});
