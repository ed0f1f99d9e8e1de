/**
 * A firing is a stored state, not a waiting process. Each pass takes it as far as it can go at once, and
 * queues the next pass in the transaction that saves it. A pass that a crash cuts off is simply repeated.
 */
import { endingOf, failuresOf, isOpen, type StepProgress } from '../../core/scheduler/progress';
import { lockAutomation, stepsOf } from '../../operations/scheduler/automation';
import { planSteps, progressOf } from '../../operations/scheduler/firing';
import { taskOf } from '../../operations/scheduler/tasks';
import { type Automation, store } from '../../store/client';
import { enqueue } from '../../store/queue';
import { waits } from '../../store/settings';
import { Superseded } from '../heartbeat';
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
async function begin(id: string, automation: Automation): Promise<LiveFiring | null> {
  const steps = JSON.stringify(await planSteps(stepsOf(automation)));
  const begun = await store().$transaction(async (transaction) => {
    await lockAutomation(transaction, automation.id);
    const first = await transaction.firing.findFirst({
      where: { automationId: automation.id, endedAt: null },
      // A running firing comes before the queued ones.
      orderBy: [{ status: 'desc' }, { firedAt: 'asc' }, { id: 'asc' }],
      select: { id: true },
    });
    if (first?.id === id)
      return transaction.firing.updateMany({
        where: { id, status: 'queued' },
        data: { status: 'running', steps },
      });
    await enqueue(transaction, 'firings', { id }, undefined, { startAfter: waits().pollSeconds });
  });
  return begun ? read(id) : null;
}

function skipOpenItems(steps: StepProgress[]): void {
  for (const item of steps.flatMap(({ items }) => items).filter(isOpen)) item.status = 'skipped';
}

/** Changes `steps` in place. Returns a pause for each item that is still running. */
async function advanceSteps(firing: LiveFiring, steps: StepProgress[], mayBlock: boolean): Promise<Pause[]> {
  const pauses: Pause[] = [];
  for (const [index, step] of steps.entries()) {
    const { action, items } = step;
    for (const item of items) {
      if (!isOpen(item)) continue;
      const pause =
        taskOf(action).blocks && !mayBlock ? 'blocking' : await advanceItem(firing, index, action, item);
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

export async function advanceFiring(id: string, { mayBlock = false } = {}): Promise<void> {
  let firing = await read(id);
  if (firing?.automation && firing.status === 'queued') firing = await begin(id, firing.automation);
  if (!firing) return;
  const { automation, version } = firing;
  const steps = progressOf(firing);
  let pauses: Pause[];
  try {
    pauses = await advanceSteps(firing, steps, mayBlock);
  } catch (error) {
    if (error instanceof Superseded) return;
    throw error;
  }

  await store().$transaction(async (transaction) => {
    if (automation) await lockAutomation(transaction, automation.id);
    const [saved] = await transaction.firing.updateManyAndReturn({
      where: { id, version },
      data: { steps: JSON.stringify(steps), version: version + 1 },
    });
    if (!saved) return;
    if (pauses.length === 0)
      return endFiring(transaction, saved, endingOf(steps, automation?.kind !== 'job'));
    if (!pauses.every((pause) => pause !== 'blocking'))
      return enqueue(transaction, 'blocking-firings', { id });
    await enqueue(transaction, 'firings', { id }, undefined, { startAfter: Math.min(...pauses) });
  });
}
