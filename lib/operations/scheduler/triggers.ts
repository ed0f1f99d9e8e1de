import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { RowproofError } from '../../core/errors';
import { type EventType, eventTypeSchema } from '../../core/events/catalog';
import { parseInput } from '../../core/parse-input';
import { stepsSchema } from '../../core/scheduler/action';
import {
  type Fired,
  triggerSchema,
  type TriggerView,
  triggerWithTokenSchema,
} from '../../core/scheduler/views';
import { storable, store } from '../../store/client';
import { enqueued } from '../../store/jobs';
import { hashToken, randomSecret } from '../../store/secrets';
import { byId, idSchema } from '../inputs';
import { defineOperation } from '../operation';
import { countWrongToken } from '../users/attempts';
import { automationFields, type Changes, lockAutomation, stepsOf, titleOf } from './automation';
import { refuseFaults, stepFaults } from './faults';
import { awaitFiring, fire, waitFields } from './firing';
import { sharedOperations } from './shared-operations';

const TOKEN_BYTES = 32;

const triggerInput = z.strictObject({
  ...automationFields,
  events: stepsSchema.min(1, 'must hold at least one event'),
  platform_event: eventTypeSchema.nullish().describe('Without one, only the webhook fires it'),
  platform_event_pipeline_id: idSchema.nullish().describe('Narrows platform_event to one pipeline'),
});

async function storedFields(given: Partial<z.output<typeof triggerInput>>): Promise<Changes> {
  const { events, platform_event: eventType, platform_event_pipeline_id: id, ...fields } = given;
  const unknown = id && !(await store().pipeline.findUnique({ where: { id } }));
  refuseFaults(
    unknown ? { platform_event_pipeline_id: `names no pipeline: "${id}"` } : {},
    await stepFaults('events', events),
  );
  return { ...fields, eventType, eventPipelineId: id, steps: events && JSON.stringify(events) };
}

export const triggers = sharedOperations('trigger', triggerSchema, (flow, shared): TriggerView => ({
  ...shared,
  events: stepsOf(flow),
  platform_event: flow.eventType as EventType | null,
  platform_event_pipeline_id: flow.eventPipelineId,
}));

export const createTrigger = defineOperation({
  name: 'createTrigger',
  summary: 'Add a trigger flow. The answer holds its token, once',
  permission: 'configure',
  input: triggerInput,
  output: triggerWithTokenSchema,
  async run(given, { caller, write }) {
    const token = randomSecret(TOKEN_BYTES);
    const data = {
      ...(await storedFields(given)),
      id: randomUUID(),
      kind: 'trigger',
      name: given.name,
      enabled: given.enabled ?? true,
      steps: JSON.stringify(given.events),
      ownerId: caller.id,
      tokenHash: hashToken(token),
    };
    const flow = await write(data.id, `Added ${titleOf(data)}`, (transaction) =>
      transaction.automation.create({ data }),
    );
    return { ...(await triggers.toView(flow, caller.role)), secret_token: token };
  },
});

export const updateTrigger = defineOperation({
  name: 'updateTrigger',
  summary: 'Change a trigger flow',
  permission: 'configure',
  input: byId.extend(triggerInput.partial().shape),
  output: triggerSchema,
  edits: triggers.edits,
  run: async ({ id, ...given }, context) =>
    triggers.change(id, 'Changed', await storedFields(given), context),
});

export const regenerateTriggerToken = defineOperation({
  name: 'regenerateTriggerToken',
  summary: "Replace a trigger flow's token. The old one stops working at once",
  permission: 'configure',
  input: byId,
  output: triggerWithTokenSchema,
  edits: triggers.edits,
  async run({ id }, context) {
    const token = randomSecret(TOKEN_BYTES);
    const flow = await triggers.change(id, 'Replaced the token of', { tokenHash: hashToken(token) }, context);
    return { ...flow, secret_token: token };
  },
});

/** A webhook's sender decides what its body holds, so other fields are passed over. */
export const fireInput = z.object(waitFields);

/**
 * The incoming webhook. It has no caller: the token is its authority, and what the firing then does goes
 * through operations as the owner. `readInput` is not called for a request that is refused.
 */
export async function fireTrigger(
  id: string,
  { token, address }: { token: string | null; address: string },
  readInput: () => Promise<unknown>,
): Promise<Fired> {
  const refusal = new RowproofError(
    'UNAUTHENTICATED',
    'The X-Trigger-Token header is missing, or is not the token of this trigger flow.',
  );
  const where = { id: storable(id), tokenHash: hashToken(token ?? '') };
  if (!(await store().automation.findUnique({ where, select: { id: true } }))) {
    if (token) await countWrongToken(address);
    throw refusal;
  }
  const { wait, wait_timeout_seconds } = parseInput(fireInput, await readInput());
  const firingId = await store().$transaction(async (transaction) => {
    const flow = await lockAutomation(transaction, id);
    if (flow?.enabled === false) throw new RowproofError('FORBIDDEN', 'This trigger flow is disabled.');
    return flow && fire(transaction, flow, { source: 'webhook' });
  });
  if (!firingId) throw refusal;
  enqueued.emit('job');
  return awaitFiring(firingId, wait ? wait_timeout_seconds : 0);
}
