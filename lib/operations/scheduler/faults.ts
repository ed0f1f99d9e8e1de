import { type FieldErrors, RowproofError } from '../../core/errors';
import type { TaskAction } from '../../core/scheduler/action';
import { capitalize } from '../../core/wording';
import { taskOf } from './tasks';

/** Takes predicates by field, such as "names no pipeline", and words them as a schema's errors are worded. */
export function refuseFaults(...found: FieldErrors[]): void {
  const faults = found.flatMap((fields) => Object.entries(fields));
  if (faults.length === 0) return;
  throw new RowproofError(
    'INVALID_INPUT',
    faults.map(([field, fault]) => `${field} ${fault}.`).join(' '),
    Object.fromEntries(faults.map(([field, fault]) => [field, `${capitalize(fault)}.`])),
  );
}

/** The faults of the actions in the list that the field `list` holds. */
export async function stepFaults(list: string, actions: readonly TaskAction[] = []): Promise<FieldErrors> {
  const faults: FieldErrors = {};
  for (const [index, action] of actions.entries()) {
    for (const [field, fault] of Object.entries(await taskOf(action).check(action)))
      faults[`${list}.${index}.${field}`] = fault;
  }
  return faults;
}
