import { z } from 'zod';
import { causeNames } from '../../core/causes/cause';
import { nameSchema } from '../../core/entity/definition';
import { RowproofError } from '../../core/errors';
import { recurrences } from '../../core/history/recurrence';
import { differenceTypes } from '../../core/run/difference';
import { toDifferenceView } from '../../core/run/difference-view';
import { differenceViewSchema } from '../../core/run/summary';
import { readGroups } from '../../store/difference-groups';
import { type DifferenceFilter, pageMatching } from '../../store/difference-search';
import { readDifference } from '../../store/differences';
import { pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { byJobId } from './read';
import { openResult, type Result } from './result';
import { visibleCauses } from './visible-causes';

const input = byJobId.extend({
  type: z.enum(differenceTypes).optional(),
  column: nameSchema.optional().describe('Only rows that differ in this column'),
  cause: z.enum(causeNames).optional().describe('Only rows with this cause; in `column`, if that is given'),
  group: z.string().max(400).optional().describe('Only the rows of the cause or key span with this id'),
  recurrence: z.enum(recurrences).optional(),
  ...paging,
});

async function filterOf(
  { run, masking }: Result,
  { type, column, cause, group, recurrence }: z.output<typeof input>,
): Promise<DifferenceFilter> {
  const filter = { runId: run.id, type, column, recurrence };
  if (cause === undefined && group === undefined) return filter;
  // Only the groups are wanted here, not what is left of them.
  const uncounted = { ...run, changedAt: null };
  const causes = await visibleCauses({ run: uncounted, masking });
  if (group !== undefined && !causes.some(({ id }) => id === group)) {
    const span = (await readGroups(uncounted, 'span')).find(({ index }) => String(index) === group);
    if (!span)
      throw new RowproofError('NOT_FOUND', `This run has no cause or key span with the id "${group}".`);
    if (cause !== undefined)
      throw new RowproofError('INVALID_INPUT', 'Give a cause or a key span, not both.');
    return { ...filter, groups: [span.index] };
  }
  const wanted = causes.filter(
    ({ id, pattern, columns }) =>
      (group ?? id) === id &&
      (cause ?? pattern.cause) === pattern.cause &&
      (column === undefined || columns.includes(column)),
  );
  return { ...filter, groups: wanted.flatMap(({ groups }) => groups) };
}

export const listDifferences = defineOperation({
  name: 'listDifferences',
  summary: "Read a page of a run's differences, in key order",
  permission: 'view',
  input,
  output: pageOf(differenceViewSchema),
  async run(request, { caller }) {
    const result = await openResult(request.jobId, caller.role);
    if (!result) return { items: [], total: 0 };
    const { masking } = result;
    const filter = await filterOf(result, request);
    const { rows, total } = await pageMatching(filter, request, 'whole');
    return {
      items: rows.map(({ id, body, skipReason, recurrence }) =>
        toDifferenceView(
          id,
          masking.difference(readDifference({ body, locator: null })),
          skipReason && masking.message(skipReason),
          recurrence,
        ),
      ),
      total,
    };
  },
});

export const listDifferenceIds = defineOperation({
  name: 'listDifferenceIds',
  summary: 'List only the ids of the differences that meet a filter, to reconcile just those',
  permission: 'view',
  input,
  output: pageOf(differenceViewSchema.pick({ id: true, differenceType: true })),
  async run(request, { caller }) {
    const result = await openResult(request.jobId, caller.role);
    if (!result) return { items: [], total: 0 };
    const filter = await filterOf(result, request);
    const { rows, total } = await pageMatching(filter, request, 'ids');
    return {
      items: rows.map(({ id, type }) => ({ id, differenceType: type })),
      total,
    };
  },
});
