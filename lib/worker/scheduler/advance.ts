/**
 * A firing is a stored state, not a waiting process. Each pass takes it as far as it can go at once, and
 * queues the next pass in the transaction that saves it. A pass that a crash cuts off is simply repeated.
 */
import { endingOf, failuresOf, isOpen, type StepProgress } from '../../core/scheduler/progress';
import { lockAutomation, stepsOf } from '../../operations/scheduler/automation';
import { planSteps, progressOf } from '../../operations/scheduler/firing';
import { taskOf } from '../../operations/scheduler/tasks';
import { type Automation, store } from '../../store/client';
import { waits } from '../../store/settings';
import type { Claim } from '../claim';
import { endFiring } from './end';
import { advanceItem, type LiveFiring } from './item';

/** When a running item wants its next pass: in so many seconds, or as soon as one may block. */
type Pause = number | 'blocking';

function read(id: string): Promise<LiveFiring | null> {
  return store().firing.findUnique({
    where: { id, endedAt: null },
    include: { automation: true, starts: { orderBy: { position: 'asc' } } },
  });
}

/** Gives a queued firing its automation's present actions, unless an earlier firing has yet to end. */
async function begin(claim: Claim, automation: Automation): Promise<boolean> {
  const id = claim.job.subjectId;
  const steps = JSON.stringify(await planSteps(stepsOf(automation)));
  return claim.write(async (transaction) => {
    await lockAutomation(transaction, automation.id);
    const first = await transaction.firing.findFirst({
      where: { automationId: automation.id, endedAt: null },
      // A running firing comes before the queued ones.
      orderBy: [{ status: 'desc' }, { firedAt: 'asc' }, { id: 'asc' }],
      select: { id: true },
    });
    if (first?.id !== id) return false;
    await transaction.firing.updateMany({
      where: { id, status: 'queued' },
      data: { status: 'running', steps },
    });
    return true;
  });
}

function skipOpenItems(steps: StepProgress[]): void {
  for (const item of steps.flatMap(({ items }) => items).filter(isOpen)) item.status = 'skipped';
}

/** Changes `steps` in place. Returns a pause for each item that is still running. */
async function advanceSteps(firing: LiveFiring, steps: StepProgress[], claim: Claim): Promise<Pause[]> {
  const mayBlock = claim.job.kind === 'blocking-firing';
  const pauses: Pause[] = [];
  for (const [index, step] of steps.entries()) {
    const { action, items } = step;
    for (const item of items) {
      if (!isOpen(item)) continue;
      const pause =
        taskOf(action).blocks && !mayBlock
          ? 'blocking'
          : await advanceItem(firing, claim, index, action, item);
      if (pause !== null) {
        pauses.push(pause);
        break;
      }
      const goesOn = 'continue_on_failure' in action && action.continue_on_failure;
      if (item.status === 'failed' && !goesOn) skipOpenItems([step]);
    }
    if (action.execution_mode === 'async') continue;
    if (items.some(isOpen)) break;
    if (failuresOf([step]).length > 0) skipOpenItems(steps.slice(index + 1));
  }
  return pauses;
}

export async function advanceFiring(claim: Claim): Promise<void> {
  const id = claim.job.subjectId;
  let firing = await read(id);
  if (firing?.automation && firing.status === 'queued') {
    if (!(await begin(claim, firing.automation)))
      return claim.release(() => Promise.resolve({ seconds: waits().pollSeconds }));
    firing = await read(id);
  }
  if (!firing) return;
  const { automation } = firing;
  const steps = progressOf(firing);
  const pauses = await advanceSteps(firing, steps, claim);

  await claim.release(async (transaction) => {
    if (automation) await lockAutomation(transaction, automation.id);
    const [saved] = await transaction.firing.updateManyAndReturn({
      where: { id },
      data: { steps: JSON.stringify(steps) },
    });
    if (!saved) return undefined;
    if (pauses.length === 0)
      return void (await endFiring(transaction, saved, endingOf(steps, automation?.kind !== 'job')));
    return pauses.every((pause) => pause !== 'blocking')
      ? { kind: 'firing', seconds: Math.min(...pauses) }
      : { kind: 'blocking-firing', seconds: 0 };
  });
}
