/** What an entity's runs keep for those that come after them. */
import { hash } from 'node:crypto';
import { type EarlierRun, IDENTITY_BYTES, identityTextOf, type Lens } from '../../core/history/recurrence';
import type { Difference } from '../../core/run/difference';
import { type Run, type RunHistory, store, type Transaction } from '../client';
import { openNumbers } from './groups';

/** How many earlier runs with differences are consulted. Clean runs between them do not count against it. */
const CONSULTED_RUNS = 20;

type RunOfEntity = Pick<Run, 'id' | 'startedAt'> & { entityId: string };

/** The bytes by which later runs know a difference's row. */
export function identityOf(difference: Difference): Buffer {
  return hash('sha256', identityTextOf(difference), 'buffer').subarray(0, IDENTITY_BYTES);
}

export function shortened(lens: Lens): Lens {
  const shorten = (text: string): string => text && hash('sha256', text, 'base64url').slice(0, 12);
  return { keying: shorten(lens.keying), rules: shorten(lens.rules), scope: shorten(lens.scope) };
}

export async function earlierRuns({ id, entityId }: RunOfEntity, { keying }: Lens): Promise<EarlierRun[]> {
  // Of clean runs that looked in the same way, only the newest matters.
  const rows = await store().$queryRaw<
    (Omit<RunHistory, 'identities'> & Pick<Run, 'changedAt'> & { clean: boolean })[]
  >`
    WITH earlier AS NOT MATERIALIZED (
      SELECT "runId", "startedAt", rules, scope, complete, identities IS NULL AS clean FROM "RunHistory"
      WHERE "entityId" = ${entityId} AND keying = ${keying} AND "runId" <> ${id})
    SELECT m.*, r."changedAt" FROM (
      (SELECT * FROM earlier WHERE NOT clean ORDER BY "startedAt" DESC LIMIT ${CONSULTED_RUNS})
      UNION ALL
      (SELECT DISTINCT ON (rules, scope, complete) * FROM earlier WHERE clean ORDER BY rules, scope, complete, "startedAt" DESC)
    ) m JOIN "Run" r ON r.id = m."runId" ORDER BY m."startedAt" DESC`;
  return rows.map(({ runId, changedAt, clean, ...run }) => ({
    ...run,
    async found() {
      const row = clean
        ? null
        : await store().runHistory.findUnique({ where: { runId }, select: { identities: true } });
      const reconciled = changedAt
        ? { at: changedAt, left: await openNumbers(runId, ['OPEN', 'ACCEPTED']) }
        : undefined;
      return { identities: row?.identities ?? new Uint8Array(), reconciled };
    },
  }));
}

/** Call it as a run that compared rows ends. Runs that are no longer consulted give their room back. */
export async function addToHistory(
  transaction: Transaction,
  { id: runId, entityId, startedAt }: RunOfEntity,
  run: Lens & Pick<RunHistory, 'complete' | 'identities'>,
): Promise<void> {
  await transaction.runHistory.createMany({ data: { runId, entityId, startedAt, ...run } });
  if (!run.identities) return;
  await transaction.$executeRaw`
    UPDATE "RunHistory" SET identities = '' WHERE octet_length(identities) > 0 AND "runId" IN (
      SELECT "runId" FROM "RunHistory" WHERE "entityId" = ${entityId} AND keying = ${run.keying} AND identities IS NOT NULL
      ORDER BY "startedAt" DESC OFFSET ${CONSULTED_RUNS} LIMIT ${CONSULTED_RUNS})`;
}

/** Whether a run had any earlier one to be marked against. */
export async function hasEarlierRun(runId: string): Promise<boolean> {
  const found = await store().$queryRaw<unknown[]>`
    SELECT 1 AS one FROM "RunHistory" own JOIN "RunHistory" other USING ("entityId", keying)
    WHERE own."runId" = ${runId} AND other."startedAt" < own."startedAt" LIMIT 1`;
  return found.length > 0;
}
