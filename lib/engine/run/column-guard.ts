/** A plan holds only while the tables keep the columns that it was made for. */
import { createHash } from 'node:crypto';
import type { Session } from '../../connectors/connector';
import { RowproofError } from '../../core/errors';
import type { Plan } from '../../core/plan/plan';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { type Both, bothSides, type Side, sides } from '../../core/side';
import type { TableShape } from '../../core/table';

function printOf(tables: Both<TableShape>, layout: Layout | null, ignored: readonly Side[] = []): string {
  const shape = bothSides((side) =>
    ignored.includes(side) ? [] : tables[side].columns.map(({ name, nativeType }) => [name, nativeType]),
  );
  const editions = sides.flatMap((side) => tables[side].edition?.id ?? []);
  return createHash('sha256')
    .update(JSON.stringify([shape, layout, ...editions]))
    .digest('hex');
}

export function fingerprintOf(plan: Plan, ignored: readonly Side[] = []): string {
  const tables = bothSides((side) => plan.reads[side].table);
  return printOf(tables, ignored.length > 0 ? null : plan.layout, ignored);
}

function requireSamePrint(before: string, now: string): void {
  if (before === now) return;
  throw new RowproofError(
    'TABLE_CHANGED',
    'The columns of a table changed, or an upload was imported again, while it was being compared, so there is no verdict. Start a new run.',
  );
}

export function requireSamePlan(plan: Plan, fingerprint: string, ignored: readonly Side[] = []): void {
  requireSamePrint(fingerprint, fingerprintOf(plan, ignored));
}

export function requireSameColumns(before: Both<TableShape>, now: Both<TableShape>): void {
  requireSamePrint(printOf(before, null), printOf(now, null));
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
