import { z } from 'zod';
import { type Retention, retentionSchema } from '../../core/system';
import { countOf } from '../../core/wording';
import { store } from '../../store/client';
import { defineOperation } from '../operation';

const SUBJECTS: Record<keyof Retention, string> = {
  runDays: 'runs',
  beforeImageDays: 'before-images',
  eventDays: 'events',
};

const ONLY_ROW = { where: { id: 1 }, omit: { id: true, prunedAt: true } } as const;

export const getRetention = defineOperation({
  name: 'getRetention',
  summary: 'Read how long runs, before-images and events are kept',
  permission: 'administer',
  input: z.strictObject({}),
  output: retentionSchema,
  run: () => store().retention.findUniqueOrThrow(ONLY_ROW),
});

export const setRetention = defineOperation({
  name: 'setRetention',
  summary: 'Change how long runs, before-images and events are kept. What is older is deleted within seconds',
  permission: 'administer',
  input: retentionSchema.partial(),
  output: retentionSchema,
  run(changes, { write }) {
    const parts = Object.entries(SUBJECTS).flatMap(([field, subject]) => {
      const days = changes[field as keyof Retention];
      return days === undefined ? [] : `${subject} for ${days === null ? 'ever' : countOf(days, 'day')}`;
    });
    return write(null, `Set the retention: ${parts.join(', ') || 'no change'}`, (transaction) =>
      transaction.retention.update({ ...ONLY_ROW, data: { ...changes, prunedAt: null } }),
    );
  },
});
