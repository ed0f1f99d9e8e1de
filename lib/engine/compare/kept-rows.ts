import type { FoundRow, Session } from '../../connectors/connector';
import { encodeKey, keyOf } from '../../core/plan/keys';
import type { Plan } from '../../core/plan/plan';
import { awaitBoth, type Both, type Side } from '../../core/side';
import type { Row } from '../../core/values/value';
import { type Extent, SpillFile } from '../spill/spill-file';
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

  const kept = new Map<string | undefined, Extent[]>();
  for await (const found of keys.length > 0 ? session.lookup(plan.reads[side], keys) : []) {
    const key = encodeKey(plan, side, keyOf(plan, side, found.row));
    const extents = kept.get(key) ?? [];
    extents.push(file.append([JSON.stringify(found)], 'utf8'));
    kept.set(key, extents);
  }
  return {
    ...session,
    async *lookup(_, wanted) {
      for (const key of new Set(wanted.map((one) => encodeKey(plan, side, one))))
        for (const extent of kept.get(key) ?? [])
          for (const record of file.read(extent, 'utf8'))
            yield await Promise.resolve(JSON.parse(record) as FoundRow);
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
