import type { Session } from '../../connectors/connector';
import { printOf } from '../../core/compare/row-print';
import type { Plan } from '../../core/plan/plan';
import type { Locator } from '../../core/run/difference';
import { awaitBoth, type Both } from '../../core/side';

/** Reads the keys again, and says whether both sides hold just the rows that the scan saw, byte for byte. */
export async function areUntouched(
  plan: Plan,
  sessions: Both<Session>,
  locators: readonly Locator[],
): Promise<boolean> {
  const { source, target } = await awaitBoth(async (side) => {
    const read = plan.reads[side];
    const among = locators.map(({ keys }) => keys[side] ?? []);
    let rest = locators.reduce((sum, { prints }) => sum + (prints?.[side] ?? NaN), 0);
    let rows = 0;
    for await (const batch of sessions[side].scan(read, { among }, 'any')) {
      rows += batch.rows;
      for (let row = 0; row < batch.rows; row++) rest -= printOf(batch, row, read.fields.length);
    }
    return rows === locators.length && rest === 0;
  });
  return source && target;
}
