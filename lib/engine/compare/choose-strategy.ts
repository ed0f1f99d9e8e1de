import type { Session } from '../../connectors/connector';
import type { Plan } from '../../core/plan/plan';
import { awaitBoth, type Both, sides } from '../../core/side';
import { digestFields } from './digest-range';
import type { Work } from './ledger';

/** The size of the sample that is both hashed and streamed. */
const SAMPLE_BYTES = 400_000;
/** A table of fewer samples than this is streamed before a measurement could pay. */
const SMALLEST_MEASURED = 10;
/** A sample that streams this quickly shows a fast link, whatever noise says of the hashing. */
const QUICK_MS = 60;

/** Times both paths on one small sample. Hashing must win clearly, since blocks that differ are read twice. */
export async function measureStrategy(plan: Plan, sessions: Both<Session>): Promise<Work['strategy']> {
  const tables = sides.map((side) => plan.reads[side].table);
  const rowBytes = Math.max(...tables.map(({ estimatedRowBytes }) => estimatedRowBytes ?? 0)) || 200;
  const limit = Math.min(5000, Math.ceil(SAMPLE_BYTES / rowBytes));
  // With a WHERE condition, even a small sample may take a scan of the whole table.
  const unfiltered = (side: 'source' | 'target'): Plan['reads']['source'] => ({
    ...plan.reads[side],
    where: undefined,
  });
  if (Math.max(...tables.map(({ estimatedRows }) => estimatedRows ?? 0)) < limit * SMALLEST_MEASURED)
    return 'STREAM';

  const timed = async (work: (side: 'source' | 'target') => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    await awaitBoth(work);
    return performance.now() - start;
  };
  const stream = (): Promise<number> =>
    timed(async (side) => {
      let rows = 0;
      for await (const batch of sessions[side].scan(unfiltered(side), { limit }, 'any')) rows += batch.rows;
      return rows;
    });
  // The first read may wait for a disk, so a slow one is repeated.
  if ((await stream()) < QUICK_MS) return 'STREAM';
  const streaming = await stream();
  if (streaming < QUICK_MS) return 'STREAM';
  const fields = digestFields(plan);
  const hashing = await timed((side) => sessions[side].digest(unfiltered(side), fields[side], { limit }));
  return hashing * 1.5 < streaming ? 'DIGEST' : 'STREAM';
}
