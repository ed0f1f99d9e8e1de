import { z } from 'zod';
import { defaultBellTypes } from '../../core/events/catalog';
import { type Interest, interestSchema } from '../../core/events/views';
import { store } from '../../store/client';
import { checkedPipelineIds, distinct, eventTypesSchema, pipelineIdsSchema } from '../events/interest';
import { defineOperation } from '../operation';

export const getBellSettings = defineOperation({
  name: 'getBellSettings',
  summary: 'Read which events your bell collects',
  permission: 'view',
  input: z.strictObject({}),
  output: interestSchema,
  async run(_, { caller }) {
    const saved = await store().bellSetting.findUnique({
      where: { userId: caller.id },
      omit: { userId: true },
    });
    return (saved as Interest | null) ?? { eventTypes: defaultBellTypes, pipelineIds: [] };
  },
});

export const setBellSettings = defineOperation({
  name: 'setBellSettings',
  summary: 'Choose which events your bell collects from now on',
  permission: 'view',
  input: z.strictObject({
    eventTypes: eventTypesSchema.optional(),
    pipelineIds: pipelineIdsSchema.optional(),
  }),
  output: interestSchema,
  async run({ eventTypes, pipelineIds }, { caller, write }) {
    const saved = await getBellSettings(caller, {});
    const interest = {
      eventTypes: distinct(eventTypes ?? saved.eventTypes),
      pipelineIds: await checkedPipelineIds(pipelineIds ?? saved.pipelineIds, saved.pipelineIds),
    };
    const where = { userId: caller.id };
    await write(caller.id, 'Changed which events their bell collects', (transaction) =>
      transaction.bellSetting.upsert({ where, create: { ...where, ...interest }, update: interest }),
    );
    return interest;
  },
});
