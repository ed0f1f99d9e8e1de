/** A plan holds only while the tables keep the columns that it was made for. */
import { createHash } from 'node:crypto';
import type { Session } from '../../connectors/connector';
import { RowproofError } from '../../core/errors';
import type { Plan } from '../../core/plan/plan';
import type { Notice } from '../../core/run/notice';
import { type Both, bothSides, type Side, sides } from '../../core/side';

export function fingerprintOf(plan: Plan, ignored: readonly Side[] = []): string {
  const shape = bothSides((side) =>
    ignored.includes(side)
      ? []
      : plan.reads[side].table.columns.map(({ name, nativeType }) => [name, nativeType]),
  );
  const editions = sides.flatMap((side) => plan.reads[side].table.edition?.id ?? []);
  return createHash('sha256')
    .update(JSON.stringify([shape, ignored.length > 0 ? null : plan.layout, ...editions]))
    .digest('hex');
}

export function requireSamePlan(plan: Plan, fingerprint: string, ignored: readonly Side[] = []): void {
  if (fingerprintOf(plan, ignored) !== fingerprint) {
    throw new RowproofError(
      'TABLE_CHANGED',
      'The columns of a table changed, or an upload was imported again, while it was being compared, so there is no verdict. Start a new run.',
    );
  }
}

function namesIn({ layout, uncomparedColumns }: Plan): string[] {
  return [...[...layout.key, ...layout.columns].map(({ name }) => name), ...uncomparedColumns];
}

/**
 * Holds the plan of a finished scan against one that was made since. Any write may give a
 * collection a new field or type, so that is no fault; the fields that came too late are returned.
 */
export function reviewColumns(
  plan: Plan,
  now: Plan,
  sessions: Both<Session>,
): (Notice & { column: string })[] {
  const collections = sides.filter((side) => sessions[side].documents);
  requireSamePlan(now, fingerprintOf(plan, collections), collections);
  const known = new Set(namesIn(plan));
  const detail = 'This field was first written during the run, so it was not compared.';
  return namesIn(now)
    .filter((column) => !known.has(column))
    .map((column) => ({ code: 'COLUMN_SKIPPED', column, detail }));
}
