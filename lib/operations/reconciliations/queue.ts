import { randomUUID } from 'node:crypto';
import type { Reconciliation } from '../../store/client';
import { enqueue } from '../../store/jobs';
import { type Context, starterOf } from '../operation';
import { findGroup, type Group } from './group';
import { interruptedJob } from './interrupted';

export type NewPart = Pick<
  Reconciliation,
  'suiteId' | 'runId' | 'entityId' | 'undoesId' | 'targetKey' | 'frozen' | 'selected'
> &
  Partial<Pick<Reconciliation, 'pipelineId' | 'dryRun'>>;

interface Request {
  /** Its one row has the job's own id. */
  alone: boolean;
  /** Of the audit row, if that is not the job. */
  subjectId?: string;
  summary: string;
}

/** Stores one job, in the lane of each of its tables, unless the same request has one to go on with. */
export async function queueJob(
  parts: NewPart[],
  { alone, subjectId, summary }: Request,
  { caller, write }: Context,
): Promise<Group> {
  const earlier = await interruptedJob(parts);
  const groupId = earlier ?? randomUUID();
  await write(subjectId ?? groupId, summary, async (transaction) => {
    if (earlier) return;
    const lane = [...new Set(parts.map(({ targetKey }) => targetKey))].join(' ');
    await enqueue(transaction, [{ kind: 'reconciliation', subjectId: groupId, lane }]);
    // A run may have been deleted since it was read.
    const runs = await transaction.run.findMany({
      where: { id: { in: parts.flatMap(({ runId }) => runId ?? []) } },
      select: { id: true },
    });
    const left = new Set<string | null>(runs.map(({ id }) => id));
    const shared = { groupId, status: 'PENDING', startedBy: starterOf(caller), startedAt: new Date() };
    await transaction.reconciliation.createMany({
      data: parts.map(({ runId, ...part }) => ({
        ...part,
        ...shared,
        id: alone ? groupId : randomUUID(),
        runId: left.has(runId) ? runId : null,
      })),
    });
  });
  return findGroup(groupId);
}
