import { z } from 'zod';
import { defaultBellTypes } from '../../core/events/catalog';
import { type Interest, interestSchema } from '../../core/events/views';
import { type Versioned, versionSchema } from '../../core/version';
import { store, type Transaction } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';
import { changedInterest, eventTypesSchema, pipelineIdsSchema, sortedInterest } from '../events/interest';
import { defineOperation } from '../operation';

const settingsSchema = interestSchema.extend({ version: versionSchema });

async function interestOf(userId: string, client: Transaction = store()): Promise<Interest> {
  const saved = await client.bellSetting.findUnique({ where: { userId }, omit: { userId: true } });
  return (saved as Interest | null) ?? { eventTypes: defaultBellTypes, pipelineIds: [] };
}

function editableBell(userId: string, interest: Interest): Editable {
  return { key: `bell ${userId}`, fields: sortedInterest(interest) };
}

function toView(userId: string, interest: Interest): Versioned<Interest> {
  return { ...interest, version: versionOf(editableBell(userId, interest)) };
}

export const getBellSettings = defineOperation({
  name: 'getBellSettings',
  summary: 'Read which events your bell collects',
  permission: 'view',
  input: z.strictObject({}),
  output: settingsSchema,
  run: async (_, { caller }) => toView(caller.id, await interestOf(caller.id)),
});

export const setBellSettings = defineOperation({
  name: 'setBellSettings',
  summary: 'Choose which events your bell collects from now on',
  permission: 'view',
  input: z.strictObject({
    eventTypes: eventTypesSchema.optional(),
    pipelineIds: pipelineIdsSchema.optional(),
  }),
  output: settingsSchema,
  edits: async (_, client, { id }) => editableBell(id, await interestOf(id, client)),
  async run(changes, { caller, write }) {
    const interest = await changedInterest(changes, await interestOf(caller.id));
    const where = { userId: caller.id };
    await write(caller.id, 'Changed which events their bell collects', (transaction) =>
      transaction.bellSetting.upsert({ where, create: { ...where, ...interest }, update: interest }),
    );
    return toView(caller.id, interest);
  },
});
