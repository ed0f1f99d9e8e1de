/** What jobs and trigger flows share. */
import { z } from 'zod';
import { type Role, roles } from '../../core/access/roles';
import { stepSchema } from '../../core/scheduler/action';
import { timingSchema } from '../../core/scheduler/timing';
import {
  type AutomationKind,
  automationKinds,
  automationSchema,
  type AutomationView,
} from '../../core/scheduler/views';
import { type Automation, lockName, type Prisma, store, type Transaction } from '../../store/client';
import { documentIn } from '../../store/documents';
import { type Editable, versionOf } from '../edits/editable';
import { found, titleSchema, withoutNul } from '../inputs';
import type { Caller } from '../operation';
import { viewOf } from '../view';
import { firingAfter } from './cron';

export const automationFields = {
  name: titleSchema,
  description: z.string().max(2000).check(withoutNul).nullish(),
  enabled: z.boolean().optional(),
};

export const stepsOf = documentIn('Automation', 'steps', stepSchema.array());

export const timingOf = documentIn('Automation', 'timing', timingSchema);

/** Such as `the schedule "Nightly"`. */
export function titleOf({ kind, name }: Pick<Automation, 'kind' | 'name'>): string {
  return `the ${automationKinds[kind as AutomationKind].noun} "${name}"`;
}

export function lowestOf(role: string, ...others: (string | null | undefined)[]): Role {
  return roles.find((known) => known === role || others.includes(known)) ?? 'VIEWER';
}

export async function findAutomation(
  kind: AutomationKind,
  id: string,
  client: Transaction = store(),
): Promise<Automation> {
  return found(await client.automation.findUnique({ where: { id, kind } }), automationKinds[kind].noun, id);
}

/** Every transaction that changes an automation or its firings takes this lock first. */
export async function lockAutomation(transaction: Transaction, id: string): Promise<Automation | null> {
  await lockName(transaction, `automation ${id}`);
  return transaction.automation.findUnique({ where: { id } });
}

/** Under the names that the API gives these fields. */
export function editableAutomation(automation: Automation): Editable {
  const { id, kind, name, description, enabled } = automation;
  const steps = stepsOf(automation);
  const own =
    kind === 'job'
      ? { ...steps[0], chained_events: steps.slice(1), ...timingOf(automation) }
      : {
          events: steps,
          platform_event: automation.eventType,
          platform_event_pipeline_id: automation.eventPipelineId,
          token: automation.tokenHash,
        };
  const { ownerId, roleLimit } = automation;
  // The highest role limits nothing.
  const owner = { owner_id: ownerId, role_limit: roleLimit === 'SUPER_ADMIN' ? null : roleLimit };
  return {
    key: `automation ${id}`,
    fields: { name, description: description || null, enabled, ...own, ...owner },
    secret: /^token$/,
  };
}

export type Changes = Partial<Omit<Prisma.AutomationCreateManyInput, 'id' | 'kind'>>;

/** A change of these decides what runs or when, so it must not borrow the owner's role. */
const STEERING = ['steps', 'timing', 'eventType', 'eventPipelineId', 'tokenHash'] as const;

/** Stores a change, keeps the ticks in step with it, and keeps the role at or below that of whoever steers. */
export async function changeAutomation(
  transaction: Transaction,
  id: string,
  changes: Changes,
  caller: Caller,
): Promise<Automation> {
  const before = found(await lockAutomation(transaction, id), 'schedule or trigger flow', id);
  const differs = (field: keyof Changes): boolean =>
    changes[field] !== undefined && changes[field] !== before[field];
  const steers = STEERING.some(differs) || (differs('enabled') && changes.enabled);
  const data: Changes = { ...changes, updatedAt: new Date() };
  if (steers && caller.id !== before.ownerId) data.roleLimit = lowestOf(caller.role, before.roleLimit);
  if (before.timing !== null && (differs('timing') || differs('enabled'))) {
    const timing = timingOf({ id, timing: changes.timing ?? before.timing });
    data.nextRunAt = (changes.enabled ?? before.enabled) ? firingAfter(timing, new Date()) : null;
  }
  return transaction.automation.update({ where: { id }, data });
}

/** Reads what the views of these automations need, and returns the function that makes one. */
export async function viewerOf(
  automations: Automation[],
): Promise<(automation: Automation) => AutomationView> {
  const owners = await store().user.findMany({
    where: { id: { in: automations.map(({ ownerId }) => ownerId) } },
  });
  // Compared with each row's own last run, so that a firing that ends between the two reads still shows as running.
  const latest = await store().firing.groupBy({
    by: ['automationId'],
    where: { automationId: { in: automations.map(({ id }) => id) } },
    _max: { firedAt: true },
  });
  const firedAt = new Map(latest.map(({ automationId, _max }) => [automationId, _max.firedAt]));
  return (row) => {
    const owner = owners.find((user) => user.id === row.ownerId);
    return viewOf(automationSchema, {
      ...row,
      owner_id: row.ownerId,
      owner_email: owner?.email ?? null,
      acting_role: owner && !owner.disabled ? lowestOf(owner.role, row.roleLimit) : null,
      running: Number(firedAt.get(row.id) ?? 0) > Number(row.lastRunAt),
      last_run: row.lastRunAt,
      last_successful_run: row.lastSuccessAt,
      last_error_message: row.lastError,
      last_run_error_time: row.lastErrorAt,
      last_warning_message: row.lastWarning,
      version: versionOf(editableAutomation(row)),
      created_at: row.createdAt,
      updated_at: row.updatedAt,
    });
  };
}
