import type { FoundRow, Session } from '../../connectors/connector';
import { type Extent, SpillFile } from '../../connectors/shared/spill-file';
import { MAX_ROWS_PER_KEY } from '../../core/compare/compare-row';
import { isWritten } from '../../core/compare/key-rows';
import { RowproofError } from '../../core/errors';
import { encodeKey, keyOf } from '../../core/plan/keys';
import type { Plan } from '../../core/plan/plan';
import { awaitBoth, type Both, type Side } from '../../core/side';
import type { Row } from '../../core/values/value';
import type { Ledger } from './ledger';

export function readsWhole(plan: Plan, side: Side): boolean {
  return plan.reads[side].table.traits?.readsWhole === true;
}

async function keepRows(
  plan: Plan,
  side: Side,
  session: Session,
  ledger: Ledger,
  file: SpillFile,
): Promise<Session> {
  // Its rows do not change, so a key that the scan did not find there needs no search.
  const keys: Row[] = [];
  await ledger.revise((differences) => {
    for (const { locator } of differences) if (locator?.keys[side]) keys.push(locator.keys[side]);
    return Promise.resolve(differences);
  });

  // Of a key that is repeated, one row more than it has differences shows that they all still hold.
  const kept = new Map<string | undefined, { room: number; extents: Extent[] }>();
  for (const key of keys.map((one) => encodeKey(plan, side, one)))
    kept.set(key, { room: (kept.get(key)?.room ?? MAX_ROWS_PER_KEY) + 1, extents: [] });
  for await (const some of keys.length > 0 ? session.lookup(plan.reads[side], keys) : []) {
    for (const found of some) {
      const rows = kept.get(encodeKey(plan, side, keyOf(plan, side, found.row)));
      if (!rows || (isWritten(plan, side, found.row) && rows.room-- <= 0)) continue;
      rows.extents.push(file.append([JSON.stringify(found)], 'utf8'));
    }
  }
  // Taken for gone, such a row would take its difference with it.
  if ([...kept].some(([key, { extents }]) => key !== undefined && extents.length === 0))
    throw new RowproofError(
      'TABLE_CHANGED',
      `The ${side} no longer has a row that was read, so there is no verdict.`,
    );
  return {
    ...session,
    async *lookup(_, wanted) {
      for (const key of new Set(wanted.map((one) => encodeKey(plan, side, one))))
        for (const extent of kept.get(key)?.extents ?? [])
          for (const record of file.read(extent, 'utf8'))
            yield await Promise.resolve([JSON.parse(record) as FoundRow]);
    },
  };
}

/**
 * Gives `work` sessions that can look up the ledger's differences again and again. A table
 * that can only be read whole is read once for all of them, and their rows wait on disk.
 */
export async function withKeptRows<T>(
  plan: Plan,
  sessions: Both<Session>,
  ledger: Ledger,
  work: (sessions: Both<Session>) => Promise<T>,
): Promise<T> {
  const file = new SpillFile();
  try {
    return await work(
      await awaitBoth(async (side) =>
        readsWhole(plan, side) ? keepRows(plan, side, sessions[side], ledger, file) : sessions[side],
      ),
    );
  } finally {
    file.close();
  }
}
