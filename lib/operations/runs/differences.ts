import { z } from 'zod';
import { nameSchema } from '../../core/entity/definition';
import { differenceTypes } from '../../core/run/difference';
import { toDifferenceView } from '../../core/run/difference-view';
import { differenceViewSchema } from '../../core/run/summary';
import { store } from '../../store/client';
import { LISTING_ORDER, readDifference } from '../../store/differences';
import { pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { maskingFor } from './masking';
import { byJobId } from './read';
import { findRun, frozenOf, outcomeOf } from './run';

export const listDifferences = defineOperation({
  name: 'listDifferences',
  summary: "Read a page of a run's differences, in key order",
  permission: 'view',
  input: byJobId.extend({
    type: z.enum(differenceTypes).optional(),
    column: nameSchema.optional().describe('Only rows that differ in this column'),
    ...paging,
  }),
  output: pageOf(differenceViewSchema),
  async run({ jobId, type, column, limit, offset }, { caller }) {
    const run = await findRun(jobId);
    const { layout, status } = outcomeOf(run);
    // What an unfinished run has found so far is not a result.
    if (!layout || !status.startsWith('COMPLETED')) return { items: [], total: 0 };
    const masking = await maskingFor(frozenOf(run), layout, caller.role);
    const where = { runId: jobId, type, ...(column === undefined ? {} : { columns: { has: column } }) };
    const rows = await store().difference.findMany({
      where,
      orderBy: [...LISTING_ORDER],
      take: limit,
      skip: offset,
      omit: { locator: true },
    });
    return {
      items: rows.map(({ id, body, skipReason }) =>
        toDifferenceView(
          id,
          masking.difference(readDifference({ body, locator: null })),
          skipReason && masking.message(skipReason),
        ),
      ),
      total: await store().difference.count({ where }),
    };
  },
});
