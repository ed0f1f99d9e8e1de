import { unlessRefused } from '../../connectors/shared/reach';
import { formatUrl } from '../../connectors/url';
import { isRowproofError } from '../../core/errors';
import type { ServerMark, ServerRecord } from '../../core/evidence/servers';
import { awaitBoth, type Both, bothSides } from '../../core/side';
import type { SessionPool } from '../session-pool';

/** Before the first row is read. */
export function readServerMarks(
  pool: SessionPool,
  schemas: readonly string[],
  signal: AbortSignal,
): Promise<Both<ServerMark>> {
  return pool.use(signal, ({ sessions, databases }) =>
    awaitBoth(async (side) => {
      const { witness } = sessions[side];
      return {
        product: await sessions[side].describeServer(),
        address: formatUrl(databases.ends[side].endpoint),
        schemas: [...schemas],
        mark: (witness && (await unlessRefused(witness.mark(schemas)))) ?? null,
      };
    }),
  );
}

/** For a server that was not asked again. */
export function unwitnessed({ product, address, mark }: ServerMark): ServerRecord {
  return {
    product,
    address,
    identity: mark?.identity ?? null,
    logPositionBefore: mark?.logPosition ?? null,
    logPositionAfter: null,
    writtenDuringRun: null,
  };
}

/** After the last row is read. A server that has gone away by then leaves the question open. */
export function serversSince(
  pool: SessionPool,
  marks: Both<ServerMark>,
  signal: AbortSignal,
): Promise<Both<ServerRecord>> {
  const open = bothSides((side) => unwitnessed(marks[side]));
  const asking = pool.use(signal, ({ sessions }) =>
    awaitBoth(async (side) => {
      const [{ witness }, { mark: before, schemas }] = [sessions[side], marks[side]];
      const after = witness && before && (await unlessRefused(witness.mark(schemas)));
      if (!after) return open[side];
      // Another server behind the same address has counts of its own.
      const written =
        after.identity === before.identity ? await unlessRefused(witness.wasWritten(before, after)) : null;
      return { ...open[side], logPositionAfter: after.logPosition, writtenDuringRun: written ?? null };
    }),
  );
  return asking.catch((error: Error) => (isRowproofError(error) ? open : Promise.reject(error)));
}
