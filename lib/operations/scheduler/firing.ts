import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { pipelinesIn, type Step } from '../../core/scheduler/action';
import {
  type FiringStatus,
  type Item,
  type StepProgress,
  stepProgressSchema,
} from '../../core/scheduler/progress';
import type { Fired, FiringSource, FiringView } from '../../core/scheduler/views';
import { type Automation, type Firing, type FiringStart, store, type Transaction } from '../../store/client';
import { documentIn } from '../../store/documents';
import { enqueue } from '../../store/jobs';
import type { Teller } from '../events/told';
import { flagSchema } from '../inputs';
import type { Caller } from '../operation';
import { taskOf } from './tasks';

export interface Cause {
  source: FiringSource;
  caller?: Caller;
  eventIds?: string[];
  /** The automations that led to the events. */
  causedBy?: string[];
}

const secondsError = 'must be a number of seconds from 1 to 3600';

/** A query string carries these as text. */
export const waitFields = {
  wait: flagSchema,
  wait_timeout_seconds: z.coerce
    .number<number | string>(secondsError)
    .min(1, secondsError)
    .max(3600, secondsError)
    .default(120),
};

export async function planSteps(actions: readonly Step[]): Promise<StepProgress[]> {
  return Promise.all(
    actions.map(async (action) => ({
      action,
      items: (await taskOf(action).subjects(action)).map((subject) => ({
        ...subject,
        status: 'queued' as const,
      })),
    })),
  );
}

export const progressOf = documentIn('Firing', 'steps', stepProgressSchema.array());

/** `of` names its automation, whose actions it takes when it begins, or gives its steps at once. */
export async function queueFiring(
  transaction: Transaction,
  of: { automationId: string } | { steps: StepProgress[] },
  { source, caller, eventIds = [], causedBy = [] }: Cause,
): Promise<string> {
  const id = randomUUID();
  const own =
    'steps' in of
      ? { status: 'running', steps: JSON.stringify(of.steps) }
      : { ...of, status: 'queued', steps: '[]' };
  await transaction.firing.create({
    data: { id, ...own, source, firedById: caller?.id, firedBy: caller?.email, eventIds, causedBy },
    select: { id: true },
  });
  await enqueue(transaction, [{ kind: 'firing', subjectId: id }]);
  return id;
}

/**
 * Fires an automation whose lock is held, and returns the firing's id. Firings never overlap: a busy job
 * returns null, and a busy flow queues one firing that answers every signal until it begins.
 */
export async function fire(
  transaction: Transaction,
  automation: Automation,
  cause: Cause,
): Promise<string | null> {
  const automationId = automation.id;
  const open = await transaction.firing.findMany({
    where: { automationId, endedAt: null },
    omit: { steps: true },
  });
  if (automation.kind === 'job' && open.length > 0) return null;
  const waiting = open.find(
    ({ status, firedById }) => status === 'queued' && firedById === (cause.caller?.id ?? null),
  );
  if (!waiting) return queueFiring(transaction, { automationId }, cause);
  await transaction.firing.update({
    where: { id: waiting.id },
    data: {
      eventIds: { push: cause.eventIds ?? [] },
      causedBy: [...new Set([...waiting.causedBy, ...(cause.causedBy ?? [])])],
    },
    select: { id: true },
  });
  return waiting.id;
}

/** Waits up to `seconds` for a firing to end. */
export async function awaitFiring(id: string, seconds: number): Promise<Fired> {
  const answer = (status: Fired['status'], message: string): Fired => ({ firing_id: id, status, message });
  if (seconds === 0) return answer('queued', 'The firing is queued.');
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 100; Date.now() < deadline; pause = Math.min(pause * 1.1, 1000)) {
    await setTimeout(pause);
    const firing = await store().firing.findUnique({
      where: { id },
      select: { status: true, message: true },
    });
    if (!firing) return answer('failed', 'It was deleted before the firing ended.');
    if (firing.status === 'completed' || firing.status === 'failed')
      return answer(firing.status, firing.message ?? '');
  }
  return answer('queued', `The firing has not ended after ${seconds} seconds. It goes on.`);
}

type StartedFiring = Firing & { starts: FiringStart[] };
type LinkedItem = Item & { runId: string | null; link: string | null };

/** A firing's progress, where each item has the id and the page of the first thing that it started. */
export function linkedSteps(firing: StartedFiring): { action: Step; items: LinkedItem[] }[] {
  const firsts = new Map(
    firing.starts
      .filter(({ position }) => position === 0)
      .map((start) => [`${start.step} ${start.subjectId}`, start.startedId]),
  );
  return progressOf(firing).map(({ action, items }, step) => ({
    action,
    items: items.map((item) => {
      const runId = firsts.get(`${step} ${item.id}`) ?? null;
      return { ...item, runId, link: runId && taskOf(action).link(action, item.id, runId) };
    }),
  }));
}

export function toFiringView(firing: StartedFiring, tell: Teller): FiringView {
  const pipelineIds = pipelinesIn(progressOf(firing).map(({ action }) => action));
  const told = (text: string | null): string | null => text && tell(text, pipelineIds);
  return {
    id: firing.id,
    status: firing.status as FiringStatus,
    message: told(firing.message),
    source: firing.source as FiringSource,
    fired_by: firing.firedBy,
    fired_at: firing.firedAt.toISOString(),
    ended_at: firing.endedAt?.toISOString() ?? null,
    skipped_count: firing.skipped,
    steps: linkedSteps(firing).map(({ action, items }) => ({
      task_type: action.task_type,
      items: items.map(({ id, label, status, message = null, note = null, runId, link }) => ({
        id,
        label,
        status,
        message: told(message),
        note,
        run_id: runId,
        url: link,
      })),
    })),
  };
}
