import { RowproofError } from '../../core/errors';
import type { Filter } from '../../core/run/difference-filter';
import type { Run } from '../../store/client';
import { membersOf, readGroups } from '../../store/differences/groups';
import { NumberSet } from '../../store/differences/number-set';
import type { DifferenceFilter } from '../../store/differences/read';
import { numbersWithKey, searchedColumns } from './key-search';
import type { Result } from './result';
import { visibleCauses } from './visible-causes';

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

/** Lists of the run's stored groups. A difference meets the filter if it is in some group of each list. */
export async function groupListsOf({ run, masking }: Result, filter: Filter): Promise<number[][]> {
  const { cause, group, recurrence } = filter;
  // Only the groups are wanted here, not what is left of them.
  const uncounted = { ...run, changedAt: null };
  const lists: number[][] = [];
  if (cause !== undefined || group !== undefined)
    lists.push(await groupsOf({ run: uncounted, masking }, filter));
  if (recurrence !== undefined) {
    const marks = await readGroups(uncounted, 'recurrence');
    lists.push(marks.flatMap((mark) => (mark.recurrence === recurrence ? [mark.index] : [])));
  }
  return lists;
}

export function amongOf(run: Run, lists: number[][]): Promise<NumberSet[]> {
  return Promise.all(lists.map(async (list) => NumberSet.union((await membersOf(run, list)).values())));
}

export async function filterOf(result: Result, filter: Filter): Promise<DifferenceFilter> {
  const among = await amongOf(result.run, await groupListsOf(result, filter));
  if (filter.key) among.push(await numbersWithKey(result.run, filter.key, searchedColumns(result)));
  return { runId: result.run.id, column: filter.column, among };
}
