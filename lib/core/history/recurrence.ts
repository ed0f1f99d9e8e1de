/** Marks a difference against what an entity's earlier runs found. */
import type { Difference } from '../run/difference';
import type { RunSpec } from '../run/spec';
import { isNull, type Value } from '../values/value';

export const recurrences = ['NEW', 'PERSISTING', 'BACK', 'UNKNOWN'] as const;
export type Recurrence = (typeof recurrences)[number];

export const recurrenceLabels: Record<Recurrence, { label: string; meaning: string }> = {
  NEW: { label: 'New', meaning: 'No earlier run reported it' },
  PERSISTING: { label: 'Persisting', meaning: 'An earlier run reported it, and it has not been fixed since' },
  BACK: { label: 'Back after a fix', meaning: 'It was reconciled, or a later run found it equal' },
  UNKNOWN: {
    label: 'Not checked before',
    meaning: 'The earlier runs were filtered, stopped at their limit or compared in another way',
  },
};

/** How a run looked at its tables. Each part is text that runs which agree on it share. */
export interface Lens {
  /** The tables and the key. Runs that disagree on it have no row in common. */
  keying: string;
  /** The columns, and what counts as equal. */
  rules: string;
  /** The WHERE conditions; empty for all rows. */
  scope: string;
}

export function lensOf(spec: RunSpec, ends: { location: string; timeZone: string }[]): Lens {
  const { options: o, queryOptions: sql } = spec;
  const conditions = [sql.whereConditionSource, sql.whereConditionTarget].map((text) => text?.trim() ?? '');
  if (o.visibleRowsOnly) conditions.push('visible rows');
  return {
    keying: JSON.stringify([
      [ends.map(({ location }) => location), spec.sourceTable, spec.targetTable],
      [spec.key, o.keyless ?? false, sql.orderBySource || '', sql.orderByTarget || ''],
    ]),
    rules: JSON.stringify([
      [
        spec.columns?.toSorted(),
        Object.entries(spec.columnMapping).sort(),
        o.skipLobColumns,
        o.skipByteArrayColumns,
      ],
      [
        o.applyEntityFilter && spec.filter,
        o.applyFieldFunctions && spec.fieldFunctions,
        o.unpredictableColumns,
      ],
      [
        o.comparisonProfile,
        o.stringMode,
        o.nullEqualsEmptyString,
        o.floatRelativeTolerance,
        o.floatAbsoluteTolerance,
      ],
      [o.timestampMode, o.temporalPrecision, o.tolerateTimezoneShift, ends.map(({ timeZone }) => timeZone)],
    ]),
    scope: conditions.some(Boolean) ? JSON.stringify(conditions) : '',
  };
}

/** Text that a row's difference keeps from run to run, whatever is wrong with the row. */
export function identityTextOf({ type, key, columnDiffs, rows, detail, locator }: Difference): string {
  const spell = (value: Value): string | null => (isNull(value) ? null : value.value);
  if (type === 'SCHEMA_MISMATCH') return JSON.stringify([type, columnDiffs[0]?.column ?? detail]);
  const parts = key.map(([, value]) => spell(value));
  if (locator) return JSON.stringify(locator.duplicate ? [parts, locator.duplicate] : parts);
  // With no key to tell it by, a row is known by its values.
  return JSON.stringify([type, parts, (rows.source ?? rows.target)?.map(spell)]);
}

export interface EarlierRun extends Omit<Lens, 'keying'> {
  startedAt: Date;
  /** It did not stop at its limit. */
  complete: boolean;
  found: readonly string[];
  /** What a reconcile has left of `found`, and when it last wrote. */
  reconciled?: { left: ReadonlySet<string>; at: Date };
}

/** Whether `run` would have reported whatever `other` reports. */
function covers(run: EarlierRun, other: Omit<Lens, 'keying'>): boolean {
  return run.complete && run.rules === other.rules && (run.scope === '' || run.scope === other.scope);
}

/** `earlier` is newest first, and holds only runs that compared rows by the same keying. */
export function recurrenceMarker(
  lens: Lens,
  earlier: readonly EarlierRun[],
): (identity: string) => Recurrence {
  const lastSeen = new Map<string, { by: EarlierRun; fixed: boolean }>();
  earlier.forEach((run, index) => {
    const clearing = earlier.slice(0, index).filter((later) => covers(later, run));
    const clearedAt = clearing.find((later) => covers(later, lens))?.startedAt;
    const { reconciled } = run;
    for (const identity of run.found) {
      const fixedAt = reconciled && !reconciled.left.has(identity) ? reconciled.at : undefined;
      const seen = lastSeen.get(identity);
      if (!seen) lastSeen.set(identity, { by: run, fixed: clearing.length > 0 || fixedAt !== undefined });
      // An older run can be reconciled, or repeated, after a newer one has reported the same row.
      else seen.fixed ||= [fixedAt, clearedAt].some((time) => time && time > seen.by.startedAt);
    }
  });
  const unseen = earlier.length === 0 || earlier.some((run) => covers(run, lens)) ? 'NEW' : 'UNKNOWN';
  return (identity) => {
    const seen = lastSeen.get(identity);
    return seen ? (seen.fixed ? 'BACK' : 'PERSISTING') : unseen;
  };
}
