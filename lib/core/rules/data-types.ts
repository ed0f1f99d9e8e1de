import type { Column } from '../table';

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
export const dataTypes = Object.keys(dataTypeLabels) as [DataType, ...DataType[]];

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

export function defaultDataType({ type, nativeType }: Column): DataType {
  switch (type.kind) {
    case 'integer':
      return /^tinyint\(1\)$/i.test(nativeType) ? 'yes_no' : 'integer';
    case 'decimal':
    case 'float':
      return /^money$/i.test(nativeType) ? 'currency' : 'decimal';
    case 'boolean':
      return 'yes_no';
    case 'bits':
      return type.length === 1 ? 'yes_no' : 'text';
    case 'date':
    case 'time':
      return type.kind;
    case 'timestamp':
      return 'date_time';
    case 'set':
    case 'array':
      return 'multi_select';
    case 'binary':
      return 'attachment';
    case 'json':
      return 'long_text';
    case 'text':
      if (type.enumerated) return 'select';
      return (type.length ?? 0) > LONG_TEXT ? 'long_text' : 'text';
    default:
      return 'text';
  }
}
