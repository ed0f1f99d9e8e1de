import type { Session } from '../../connectors/connector';
import { RowproofError } from '../../core/errors';
import { MASS_DELETE_ROWS } from '../../core/reconcile/request';
import type { TableShape } from '../../core/table';
import { formatCount } from '../../core/wording';
import type { Stream } from '../batches';
import type { Decided } from './decide-items';
import type { Item } from './journal';

/** Counts deletes from a fresh read, because a difference may have become another kind since its run. */
export async function refuseMassDelete(
  target: Session,
  table: TableShape,
  most: number,
  batches: Stream<Item>,
  decide: (items: Item[]) => Promise<Decided>,
): Promise<void> {
  if (most <= MASS_DELETE_ROWS) return;
  const rows = await target.count(table);
  const tooMany = (deletes: number): boolean => deletes > MASS_DELETE_ROWS && deletes * 2 > rows;
  if (!tooMany(Math.min(most, rows))) return;

  let [deletes, unread] = [0, most];
  for await (const batch of batches) {
    deletes += (await decide(batch)).fixes.filter(({ kind }) => kind === 'delete').length;
    unread -= batch.length;
    if (!tooMany(deletes + unread)) return;
  }
  if (tooMany(deletes)) {
    throw new RowproofError(
      'MASS_DELETE_REFUSED',
      `This would delete ${formatCount(deletes)} of the ${formatCount(rows)} rows in the target table "${table.label}", so nothing was written. Check that the source is complete; to go ahead, tick Allow deleting over half of the target (allowMassDelete).`,
    );
  }
}
