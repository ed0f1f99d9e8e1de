import { at } from '../../core/at';
import { holds } from '../../core/reconcile/decide-undo';
import type { Layout } from '../../core/run/summary';
import { type Database, withSession } from '../databases';
import type { WriteSet } from './journal';
import { imagesOf, readOfTarget, rowsNow } from './written-table';

/**
 * Whether a transaction was committed, when its worker died before it could say. Its rows landed
 * together or not at all, so those that nobody has changed since answer for the rest.
 */
export function hasLanded({ endpoint }: Database, layout: Layout, set: WriteSet): Promise<boolean> {
  return withSession(endpoint, 'Target', async (session) => {
    const read = await readOfTarget(session, layout);
    const images = imagesOf(session, read, set);
    const rows = await rowsNow(session, read, images);
    const count = (state: 'before' | 'after'): number =>
      images.filter((one, index) => holds(at(rows, index), one[state])).length;
    // Where only some may have landed, the batch is decided again, and its images are kept for undo.
    if (session.writer?.commitsRowByRow && count('before') > 0) return false;
    return count('after') > count('before');
  });
}
