/** What an entity's runs remember for those that come after them. */
import { hash } from 'node:crypto';
import {
  type EarlierRun,
  identityTextOf,
  type Lens,
  type Recurrence,
  recurrenceMarker,
} from '../core/history/recurrence';
import type { Difference } from '../core/run/difference';
import { type Run, type RunMemory, store, type Transaction } from './client';
import { openIn } from './fixed-sets';

/** How many earlier runs with differences are consulted. Clean runs between them do not count against it. */
const REMEMBERED_RUNS = 20;

export type Marker = (difference: Difference) => { identity: string; recurrence: Recurrence };
type RunOfEntity = Pick<Run, 'id' | 'startedAt'> & { entityId: string };

function shorten(text: string): string {
  return text && hash('sha256', text, 'base64url').slice(0, 12);
}

function shortened({ keying, rules, scope }: Lens): Lens {
  return { keying: shorten(keying), rules: shorten(rules), scope: shorten(scope) };
}

export async function loadMarker({ id, entityId }: RunOfEntity, given: Lens): Promise<Marker> {
  const lens = shortened(given);
  // Of clean runs that looked in the same way, only the newest matters.
  const rows = await store().$queryRaw<(RunMemory & Pick<Run, 'changedAt'>)[]>`
    WITH earlier AS NOT MATERIALIZED (
      SELECT * FROM "RunMemory" WHERE "entityId" = ${entityId} AND keying = ${lens.keying} AND "runId" <> ${id})
    SELECT m.*, r."changedAt" FROM (
      (SELECT * FROM earlier WHERE identities IS NOT NULL ORDER BY "startedAt" DESC LIMIT ${REMEMBERED_RUNS})
      UNION ALL
      (SELECT DISTINCT ON (rules, scope, complete) * FROM earlier WHERE identities IS NULL ORDER BY rules, scope, complete, "startedAt" DESC)
    ) m JOIN "Run" r ON r.id = m."runId" ORDER BY m."startedAt" DESC`;
  const earlier: EarlierRun[] = [];
  for (const { runId, identities, changedAt, ...run } of rows) {
    const reconciled = changedAt && { at: changedAt, left: new Set(await identitiesLeft(runId)) };
    earlier.push({ ...run, found: identities?.split(' ') ?? [], reconciled: reconciled ?? undefined });
  }
  const mark = recurrenceMarker(lens, earlier);
  return (difference) => {
    const identity = shorten(identityTextOf(difference));
    return { identity, recurrence: mark(identity) };
  };
}

async function identitiesLeft(runId: string): Promise<string[]> {
  const [row] = await store().$queryRaw<{ identities: string | null }[]>`
    SELECT string_agg(identity, ' ') AS identities FROM "Difference" WHERE ${openIn(runId)}`;
  return row?.identities?.split(' ') ?? [];
}

/** Call it as a run that compared rows ends. */
export async function remember(
  transaction: Transaction,
  { id, entityId, startedAt }: RunOfEntity,
  lens: Lens,
  complete: boolean,
): Promise<void> {
  const { keying, rules, scope } = shortened(lens);
  await transaction.$executeRaw`
    INSERT INTO "RunMemory" ("runId", "entityId", "startedAt", keying, rules, scope, complete, identities)
    SELECT ${id}, ${entityId}, ${startedAt}::timestamptz, ${keying}, ${rules}, ${scope}, ${complete}::boolean, string_agg(identity, ' ')
    FROM "Difference" WHERE "runId" = ${id}`;
}

/** Whether a run had any earlier one to be marked against. */
export async function hasEarlierRun(runId: string): Promise<boolean> {
  const found = await store().$queryRaw<unknown[]>`
    SELECT 1 AS one FROM "RunMemory" own JOIN "RunMemory" other USING ("entityId", keying)
    WHERE own."runId" = ${runId} AND other."startedAt" < own."startedAt" LIMIT 1`;
  return found.length > 0;
}
