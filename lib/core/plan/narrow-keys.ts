/**
 * Keys match exactly, so a key that the target rounded or cut shows as one row on each side. The target's
 * row is then no stray: deleting it would lose the only copy, since the exact key could never be inserted.
 */
import { at } from '../at';
import type { Notice } from '../run/notice';
import type { ColumnType } from '../table';
import { storedTexts } from '../values/stored-as';
import { isNull, type Row, type Value } from '../values/value';
import { convertKey, encodeKey, typedField } from './keys';
import type { Plan } from './plan';

/** The identities under which the target could have stored a source key that it cannot hold exactly. Empty when it can. */
export function alteredIdentities(plan: Plan, sourceKey: Row): string[] {
  const staysWhole = (value: Value, part: number): boolean =>
    value.type === 'Integer' &&
    typedField(plan, 'target', at(plan.reads.target.key, part)).type.kind === 'integer';
  if (sourceKey.every(staysWhole)) return [];
  const keys = convertKey(plan, 'target', sourceKey).reduce<Row[]>(
    (heads, value, part) => {
      const { type } = typedField(plan, 'target', at(plan.reads.target.key, part));
      const forms =
        isNull(value) || (type.holdsAnyCell && at(plan.keyParts, part).family !== 'numeral')
          ? [value]
          : [...new Set(storedTexts(value, type))].map((text) => ({ ...value, value: text }));
      return heads.flatMap((head) => forms.map((form) => [...head, form]));
    },
    [[]],
  );
  const identities = keys.map((key) => encodeKey(plan, 'target', key) ?? '');
  return identities.includes(encodeKey(plan, 'source', sourceKey) ?? '') ? [] : identities;
}

function isNarrower(source: ColumnType, target: ColumnType): boolean {
  const digitsOf = (type: ColumnType): number => {
    if (type.kind === 'integer') return 0;
    if (type.kind === 'date') return -1;
    return ('scale' in type ? type.scale : 'precision' in type ? type.precision : null) ?? Infinity;
  };
  if (target.kind === 'text') return source.kind === 'text' && target.padded === true && !source.padded;
  return (
    source.kind !== 'text' &&
    source.kind !== 'boolean' &&
    source.kind !== 'bits' &&
    !source.holdsAnyCell &&
    digitsOf(target) < digitsOf(source)
  );
}

export function narrowKeyNotices(plan: Plan): Notice[] {
  return plan.keyColumns.flatMap(({ name }, part): Notice[] => {
    const [source, target] = (['source', 'target'] as const).map(
      (side) => at(plan.reads[side].fields, at(plan.reads[side].key, part)).column,
    );
    if (!source || !target || !isNarrower(source.type, target.type)) return [];
    const detail = `${source.nativeType} against ${target.nativeType}: keys match exactly, so one that the target cannot hold shows as both Source only and Target only.`;
    return [{ code: 'LOSSY_COMPARISON', column: name, detail }];
  });
}
