import { may } from '../../core/access/roles';
import { RowproofError } from '../../core/errors';
import type { Step } from '../../core/scheduler/action';
import type { Item } from '../../core/scheduler/progress';
import type { Caller } from '../../operations/operation';
import { lowestOf, titleOf } from '../../operations/scheduler/automation';
import { taskOf } from '../../operations/scheduler/tasks';
import { tooLowARole, type Work } from '../../operations/scheduler/tasks/task';
import {
  type Automation,
  type Firing,
  type FiringStart,
  storable,
  store,
  type Transaction,
  type User,
} from '../../store/client';
import { waits } from '../../store/settings';
import { type Claim, ClaimLost, failureOf } from '../claim';

export type LiveFiring = Firing & { automation: Automation | null; starts: FiringStart[] };

const SOON_SECONDS = 0.3;

async function activeUser(id: string, who: string, advice = ''): Promise<User> {
  const user = await store().user.findUnique({ where: { id } });
  if (user && !user.disabled) return user;
  throw new RowproofError(
    'FORBIDDEN',
    `${who}${user ? `, ${user.email}, is disabled` : ' has been deleted'}.${advice}`,
  );
}

/** The owner as they are now, in no higher a role than whoever changed or fired the automation. */
async function actorOf({ automation, firedById }: LiveFiring): Promise<Caller> {
  const firer = firedById === null ? undefined : await activeUser(firedById, 'The user who fired it');
  const advice = ' A Manager can take it over.';
  const owner = automation
    ? await activeUser(automation.ownerId, `The owner of ${titleOf(automation)}`, advice)
    : firer;
  if (!owner) throw new Error('A firing has neither an automation nor a user');
  const role = lowestOf(owner.role, automation?.roleLimit, firer?.role);
  const actor = { id: owner.id, email: owner.email, role };
  if (!may(actor.role, 'run')) throw new RowproofError('FORBIDDEN', tooLowARole(actor, 'start runs'));
  return actor;
}

/** Undoes the start, by failing its transaction, when another worker has the firing or it is gone. */
async function recordStart(
  transaction: Transaction,
  claim: Claim,
  start: Pick<FiringStart, 'step' | 'subjectId' | 'position' | 'startedId'>,
): Promise<void> {
  const firingId = claim.job.subjectId;
  await claim.fence(transaction);
  const { count } = await transaction.firing.updateMany({
    where: { id: firingId },
    data: { status: 'running' },
  });
  if (count === 0) throw new ClaimLost();
  await transaction.firingStart.createMany({ data: { firingId, ...start } });
}

/** Changes `item` in place. Returns the seconds until the next look at it, or null once it has ended. */
export async function advanceItem(
  firing: LiveFiring,
  claim: Claim,
  step: number,
  action: Step,
  item: Item,
): Promise<number | null> {
  const { timeoutSeconds, pollSeconds } = waits();
  const [task, subjectId] = [taskOf(action), item.id];
  const starts = firing.starts.filter((start) => start.step === step && start.subjectId === subjectId);
  const label = firing.automation ? titleOf(firing.automation) : 'a validate request';
  const end = (status: Item['status'], message: string, note?: string): null => {
    Object.assign(item, { status, message: storable(message), note });
    return null;
  };
  item.status = 'running';
  item.since ??= Date.now();

  try {
    const actor = await actorOf(firing);
    const work = (onWrite: NonNullable<Caller['agent']>['onWrite']): Work => ({
      firing: { id: firing.id, step },
      subjectId,
      started: starts.map(({ startedId }) => startedId),
      caller: { ...actor, agent: { label, onWrite } },
    });
    const start = { step, subjectId, position: starts.length };
    const recorded = work((transaction, id) =>
      recordStart(transaction, claim, { ...start, startedId: id ?? '' }),
    );
    const progress = await task.advance(action, recorded);
    if (progress.status !== 'running') return end(progress.status, progress.message, progress.note);
    if (progress.started) return Math.min(SOON_SECONDS, pollSeconds);

    const waited = (Date.now() - (starts.at(-1)?.at.getTime() ?? item.since)) / 1000;
    const secondsLeft = timeoutSeconds + (progress.extraSeconds ?? 0) - waited;
    if (secondsLeft > 0) return Math.min(secondsLeft, pollSeconds);
    const unrecorded = work(() => Promise.resolve());
    const message = await task.giveUp?.(unrecorded, timeoutSeconds);
    return end('failed', message ?? `It timed out after ${timeoutSeconds} seconds.`);
  } catch (error) {
    return end('failed', failureOf(error, claim).message);
  }
}
