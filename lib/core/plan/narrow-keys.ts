/**
 * Keys match exactly, so a key that the target rounded or cut shows as one row on each side. The target's
 * row is then no stray: deleting it would lose the only copy, since the exact key could never be inserted.
 */
import { at } from '../at';
import type { Notice } from '../run/notice';
import { bothSides } from '../side';
import type { ColumnType } from '../table';
import { storedTexts } from '../values/stored-as';
import { isNull, type Row, type Value } from '../values/value';
import { columnAt, combinations, convertKey, encodeKey, typedKey } from './keys';
import type { Plan } from './plan';

/** The identities under which the target could have stored a source key that it cannot hold exactly. Empty when it can. */
export function alteredIdentities(plan: Plan, sourceKey: Row): string[] {
  const staysWhole = (value: Value, part: number): boolean =>
    value.type === 'Integer' && typedKey(plan, 'target', part).type.kind === 'integer';
  if (sourceKey.every(staysWhole)) return [];
  const forms = convertKey(plan, 'target', sourceKey).map((value, part) => {
    const { type } = typedKey(plan, 'target', part);
    if (isNull(value) || (type.holdsAnyCell && at(plan.keyParts, part).family !== 'numeral')) return [value];
    return [...new Set(storedTexts(value, type))].map((text) => ({ ...value, value: text }));
  });
  const identities = combinations(forms).map((key) => encodeKey(plan, key) ?? '');
  return identities.includes(encodeKey(plan, sourceKey) ?? '') ? [] : identities;
}

function isNarrower(source: ColumnType, target: ColumnType): boolean {
  const digitsOf = (type: ColumnType): number => {
    if (type.kind === 'integer') return 0;
    if (type.kind === 'date') return -1;
    return ('scale' in type ? type.scale : 'precision' in type ? type.precision : null) ?? Infinity;
  };
  if (target.kind === 'text') return source.kind === 'text' && target.padded === true && !source.padded;
  if (['text', 'boolean', 'bits'].includes(source.kind) || source.holdsAnyCell) return false;
  return digitsOf(target) < digitsOf(source);
}

export function narrowKeyNotices(plan: Plan): Notice[] {
  return plan.keyColumns.flatMap(({ name }, part): Notice[] => {
    const { source, target } = bothSides((side) =>
      columnAt(plan.reads[side], at(plan.reads[side].key, part)),
    );
    if (!isNarrower(source.type, target.type)) return [];
    const detail = `${source.nativeType} against ${target.nativeType}: keys match exactly, so one that the target cannot hold shows as both Source only and Target only.`;
    return [{ code: 'LOSSY_COMPARISON', column: name, detail }];
  });
}
