import { keysOf } from '../keys-of';
import type { Column, TypeKind } from '../table';

/** What a dataset's column holds. It decides which checks are offered, and how their values are read. */
export const dataTypeLabels = {
  text: 'Text',
  long_text: 'Long text',
  email: 'Email',
  url: 'URL',
  integer: 'Integer',
  decimal: 'Decimal',
  percent: 'Percent',
  currency: 'Currency',
  date: 'Date',
  time: 'Time',
  date_time: 'Date-time',
  yes_no: 'Yes/no',
  select: 'Select',
  multi_select: 'Multi-select',
  attachment: 'Attachment',
} as const;

export type DataType = keyof typeof dataTypeLabels;
export const dataTypes = keysOf(dataTypeLabels);

export function isFreeText(type: DataType): boolean {
  return ['text', 'long_text', 'email', 'url'].includes(type);
}

export function isNumeric(type: DataType): boolean {
  return ['integer', 'decimal', 'percent', 'currency'].includes(type);
}

export function isMoment(type: DataType): type is 'date' | 'time' | 'date_time' {
  return type === 'date' || type === 'time' || type === 'date_time';
}

const LONG_TEXT = 1000;

const BY_KIND: Partial<Record<TypeKind, DataType>> = {
  boolean: 'yes_no',
  date: 'date',
  time: 'time',
  timestamp: 'date_time',
  set: 'multi_select',
  array: 'multi_select',
  binary: 'attachment',
  json: 'long_text',
};

export function defaultDataType({ type, nativeType }: Column): DataType {
  if (type.kind === 'integer') return /^tinyint\(1\)$/i.test(nativeType) ? 'yes_no' : 'integer';
  if (type.kind === 'decimal' || type.kind === 'float')
    return /^money$/i.test(nativeType) ? 'currency' : 'decimal';
  if (type.kind === 'bits' && type.length === 1) return 'yes_no';
  if (type.kind !== 'text') return BY_KIND[type.kind] ?? 'text';
  return type.enumerated ? 'select' : (type.length ?? 0) > LONG_TEXT ? 'long_text' : 'text';
}
