import { z } from 'zod';
import { causeNames } from '../../core/causes/cause';
import { nameSchema } from '../../core/entity/definition';
import { RowproofError } from '../../core/errors';
import { recurrences } from '../../core/history/recurrence';
import { membersOf, readGroups } from '../../store/differences/groups';
import { NumberSet } from '../../store/differences/number-set';
import type { DifferenceFilter } from '../../store/differences/read';
import type { Result } from './result';
import { visibleCauses } from './visible-causes';

export const filterSchema = z.strictObject({
  column: nameSchema.optional().describe('Only rows that differ in this column'),
  cause: z.enum(causeNames).optional().describe('Only rows with this cause; in `column`, if that is given'),
  group: z.string().max(400).optional().describe('Only the rows of the cause or key span with this id'),
  recurrence: z.enum(recurrences).optional(),
});

type Filter = z.output<typeof filterSchema>;

async function groupsOf({ run, masking }: Result, { column, cause, group }: Filter): Promise<number[]> {
  const causes = await visibleCauses({ run, masking });
  if (group !== undefined && !causes.some(({ id }) => id === group)) {
    const span = (await readGroups(run, 'span')).find(({ index }) => String(index) === group);
    if (!span)
      throw new RowproofError('NOT_FOUND', `This run has no cause or key span with the id "${group}".`);
    if (cause !== undefined)
      throw new RowproofError('INVALID_INPUT', 'Give a cause or a key span, not both.');
    return [span.index];
  }
  const wanted = causes.filter(
    ({ id, pattern, columns }) =>
      (group ?? id) === id &&
      (cause ?? pattern.cause) === pattern.cause &&
      (column === undefined || columns.includes(column)),
  );
  return wanted.flatMap(({ groups }) => groups);
}

export async function filterOf({ run, masking }: Result, filter: Filter): Promise<DifferenceFilter> {
  const { column, cause, group, recurrence } = filter;
  // Only the groups are wanted here, not what is left of them.
  const uncounted = { ...run, changedAt: null };
  const lists: number[][] = [];
  if (cause !== undefined || group !== undefined)
    lists.push(await groupsOf({ run: uncounted, masking }, filter));
  if (recurrence !== undefined) {
    const marks = await readGroups(uncounted, 'recurrence');
    lists.push(marks.flatMap((mark) => (mark.recurrence === recurrence ? [mark.index] : [])));
  }
  const among = await Promise.all(
    lists.map(async (list) => NumberSet.union((await membersOf(run, list)).values())),
  );
  return { runId: run.id, column, among };
}
