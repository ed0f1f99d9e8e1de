import { invalidField, RowproofError } from '../../core/errors';
import { isNull } from '../../core/values/value';
import type { Run } from '../../store/client';
import { keyIn } from '../../store/differences/lines';
import type { NumberSet } from '../../store/differences/number-set';
import { keptCount } from '../../store/differences/read';
import { numbersWhere } from '../../store/differences/search';
import type { Result } from './result';
import { outcomeOf } from './run';

/** The key columns that a role's search reads. Which rows a search finds would spell out a masked one. */
export function searchedColumns({ run, masking }: Result): string[] {
  const key = outcomeOf(run).layout?.key.map(({ name }) => name) ?? [];
  if (key.length === 0)
    throw invalidField('key', 'This run compared whole rows, so it has no key to search.');
  const shown = key.filter((name) => !masking.hides(name));
  if (shown.length > 0) return shown;
  throw new RowproofError(
    'PermissionDenied',
    'The data access policy masks this key for your role, so it cannot be searched.',
  );
}

const plainly = (text: string): string => text.toUpperCase().replaceAll(', ', ',');

/** The differences whose values in `columns`, joined by commas, hold the text. */
export function numbersWithKey(run: Run, text: string, columns: string[]): Promise<NumberSet> {
  const wanted = plainly(text);
  // JSON spells letters and digits as they are, so most lines are ruled out without being parsed.
  const words = wanted.match(/[\dA-Z]+/g) ?? [];
  function holds(line: string): boolean {
    const whole = line.toUpperCase();
    if (!words.every((word) => whole.includes(word))) return false;
    const parts = keyIn(line).filter(([column]) => columns.includes(column));
    return plainly(parts.map(([, value]) => (isNull(value) ? 'NULL' : value.value)).join(', ')).includes(
      wanted,
    );
  }
  return keptCount(run, JSON.stringify([wanted, columns]), () => numbersWhere(run.id, holds));
}
