import { type Acceptance, describeSubject } from '../core/acceptances/entry';
import { readAcceptFile } from '../core/acceptances/file';
import type { Use } from '../core/acceptances/uses';
import { isRowproofError, RowproofError } from '../core/errors';
import { decodeWorkflow } from '../core/workflow/language/decode';
import { MAX_FILE_BYTES } from '../core/workflow/language/limits';
import { readBytes } from './workflow/file';

export async function loadAcceptFile(path: string | undefined): Promise<Acceptance[]> {
  if (path === undefined) return [];
  const bytes = await readBytes(path, 'accept');
  if (bytes.length > MAX_FILE_BYTES)
    throw new RowproofError('TOO_LARGE', `An accept file may be at most ${MAX_FILE_BYTES >> 20} MB.`);
  try {
    return readAcceptFile(decodeWorkflow(bytes));
  } catch (error) {
    if (!isRowproofError(error)) throw error;
    throw new RowproofError(error.code, `The accept file cannot be used.\n${error.message}`);
  }
}

/** A sentence for each entry that did nothing. */
export function idleEntries(entries: (Acceptance & Use)[]): string[] {
  return entries
    .filter(({ state }) => state !== 'IN_USE')
    .map(({ id, until, state, ...subject }) => {
      const what = state === 'EXPIRED' ? `expired after ${until}` : 'matched nothing';
      return `The entry on ${id} of the accept file ${what}: ${describeSubject(subject)}.`;
    });
}
