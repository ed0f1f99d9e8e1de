import { breakdownSchema } from '../../core/causes/cause';
import { keyText } from '../../core/causes/describe';
import { recurrences } from '../../core/history/recurrence';
import { readGroups } from '../../store/differences/groups';
import { hasEarlierRun } from '../../store/differences/history';
import { defineOperation } from '../operation';
import { byJobId } from './read';
import { openResult } from './result';

export const getBreakdown = defineOperation({
  name: 'getBreakdown',
  summary: "Count a run's differences along the key order, and against the entity's earlier runs",
  permission: 'view',
  input: byJobId,
  output: breakdownSchema,
  async run({ jobId }, { caller }) {
    const result = await openResult(jobId, caller.role);
    if (!result) return { parts: 0, spans: [], recurrences: [] };
    const spans = await readGroups(result.run, 'span');
    const marks = (await hasEarlierRun(jobId)) ? await readGroups(result.run, 'recurrence') : [];
    return {
      parts: spans[0]?.parts ?? 0,
      spans: spans
        .filter(({ count }) => count > 0)
        .map(({ index, part, first, last, type, count }) => ({
          id: String(index),
          part,
          firstKey: keyText(result.masking.key(first)),
          lastKey: keyText(result.masking.key(last)),
          differenceType: type,
          count,
        })),
      recurrences: recurrences.flatMap((recurrence) =>
        marks
          .filter((mark) => mark.recurrence === recurrence && mark.count > 0)
          .map(({ count }) => ({ recurrence, count })),
      ),
    };
  },
});
