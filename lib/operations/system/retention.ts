import { z } from 'zod';
import { type Retention, retentionSchema } from '../../core/system';
import { type Versioned, versionSchema } from '../../core/version';
import { store } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';
import { defineOperation } from '../operation';

const ONLY_ROW = { where: { id: 1 }, omit: { id: true, prunedAt: true } } as const;

const viewSchema = retentionSchema.extend({ version: versionSchema });

function editableRetention(fields: Retention): Editable {
  return { key: 'retention', fields };
}

function toView(retention: Retention): Versioned<Retention> {
  return { ...retention, version: versionOf(editableRetention(retention)) };
}

export const getRetention = defineOperation({
  name: 'getRetention',
  summary: 'Read how long runs, before-images and events are kept',
  permission: 'administer',
  input: z.strictObject({}),
  output: viewSchema,
  run: async () => toView(await store().retention.findUniqueOrThrow(ONLY_ROW)),
});

export const setRetention = defineOperation({
  name: 'setRetention',
  summary: 'Change how long runs, before-images and events are kept. What is older is deleted within seconds',
  permission: 'administer',
  input: retentionSchema.partial(),
  output: viewSchema,
  edits: async (_, client) => editableRetention(await client.retention.findUniqueOrThrow(ONLY_ROW)),
  run: async (changes, { write }) =>
    toView(
      await write(null, 'Changed the retention', (transaction) =>
        transaction.retention.update({ ...ONLY_ROW, data: { ...changes, prunedAt: null } }),
      ),
    ),
});
