import { setTimeout } from 'node:timers/promises';
import { isErrorCode, RowproofError } from '../../core/errors';
import type { ReconciliationView, UndoView } from '../../core/reconcile/request';
import { followedBy } from '../../core/wording';
import { store } from '../../store/client';
import { isStoreOutage } from '../../store/outage';
import { findGroup, type Group } from './group';

const LONGEST_WAIT_MINUTES = 60;
const OUTAGE_PAUSE_MS = 500;

/** The job outlasts an outage of the store, so the wait does too. */
export async function whenEnded(id: string): Promise<Group> {
  const deadline = Date.now() + LONGEST_WAIT_MINUTES * 60_000;
  for (; ; await setTimeout(OUTAGE_PAUSE_MS)) {
    try {
      return await watch(id, deadline);
    } catch (error) {
      if (!isStoreOutage(error) || Date.now() > deadline) throw error;
    }
  }
}

async function watch(id: string, deadline: number): Promise<Group> {
  for (let pause = 25; ; pause = Math.min(pause * 1.3, 80)) {
    const active = await store().reconciliation.findFirst({
      where: { groupId: id, endedAt: null },
      select: { undoesId: true },
    });
    if (!active) return findGroup(id);
    if (Date.now() > deadline) {
      throw new RowproofError(
        'UNAVAILABLE',
        `The job has not ended after ${LONGEST_WAIT_MINUTES} minutes. It goes on: read /data-comparison/reconciliations/${active.undoesId ?? id}.`,
      );
    }
    await setTimeout(pause);
  }
}

/** The error of a job that failed. `landed` says what it had written by then, if anything. */
export function errorOf(job: UndoView | ReconciliationView, landed: string | false): RowproofError {
  const message = job.errorMessage ?? '';
  const advice = `${landed} before that (reconciliation ${job.reconciliationId}); repeat the call for the rest.`;
  const code = isErrorCode(job.errorCode) ? job.errorCode : 'INTERNAL_ERROR';
  const error = new RowproofError(code, landed ? followedBy(message, advice) : message);
  // The worker has audited its own refusal.
  return Object.assign(error, { audited: false });
}
