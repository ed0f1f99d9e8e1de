import { causeSchema } from '../../core/causes/cause';
import { describeCause } from '../../core/causes/describe';
import { flagSchema, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { byJobId } from './read';
import { openResult } from './result';
import { frozenOf } from './run';
import { visibleCauses } from './visible-causes';

export const listCauses = defineOperation({
  name: 'listCauses',
  summary: "Group a run's differences by the patterns that their values prove, widest first",
  permission: 'view',
  input: byJobId.extend({
    includeFixed: flagSchema.describe('Also list causes whose rows have all been reconciled'),
    ...paging,
  }),
  output: pageOf(causeSchema),
  async run({ jobId, includeFixed, limit, offset }, { caller }) {
    const result = await openResult(jobId, caller.role);
    if (!result) return { items: [], total: 0 };
    const { options } = frozenOf(result.run).spec;
    const causes = (await visibleCauses(result)).filter(({ count }) => includeFixed || count > 0);
    return {
      items: causes.slice(offset, offset + limit).map((cause) => describeCause(cause, options)),
      total: causes.length,
    };
  },
});
