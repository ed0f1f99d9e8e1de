import { at } from '../../core/at';
import { nameOption } from '../../core/files/flags';
import { type FileColumnType, fileColumnTypes } from '../../core/files/options';
import { findByName } from '../../core/names';
import type { ColumnType } from '../../core/table';
import { quoteAll } from '../../core/wording';
import type { Evidence, Family } from './evidence';
import { hasOwnNull } from './raw-table';
import { unreadable } from './refusals';
import type { Survey, SurveyedColumn } from './survey';

export const namedTypes: Record<FileColumnType, ColumnType> = {
  text: { kind: 'text', length: null },
  integer: { kind: 'integer' },
  decimal: { kind: 'decimal', scale: null },
  float: { kind: 'float', bits: 64 },
  boolean: { kind: 'boolean' },
  date: { kind: 'date' },
  time: { kind: 'time', precision: null, zoned: false },
  timestamp: { kind: 'timestamp', precision: null, zoned: false },
  timestamptz: { kind: 'timestamp', precision: null, zoned: true },
  json: { kind: 'json' },
  uuid: { kind: 'uuid' },
  binary: { kind: 'binary', length: null },
};

export function nameOfType(type: ColumnType): FileColumnType {
  if (type.kind === 'timestamp' && type.zoned) return 'timestamptz';
  return fileColumnTypes.find((name) => name === type.kind) ?? 'text';
}

/** A heading without what people vary: case, spaces and punctuation between its words. */
export function plainName(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[\s_.-]|:\s*$/g, '');
}

/** A column's type as its own file shows it. */
export interface OwnType {
  type: ColumnType;
  /** `chosen` by the user, `declared` by the file's schema, `inferred` from its cells, or `unknown` if it has none. */
  basis: 'chosen' | 'declared' | 'inferred' | 'unknown';
  /** For text: the type that most of its cells could have. */
  likely?: FileColumnType;
}

function typeOfFamily(family: Family, { clues }: Evidence): FileColumnType {
  switch (family) {
    case 'number':
    case 'money':
      if (clues.float) return 'float';
      return (clues.fraction ?? clues.pointOrThousands ?? clues.commaOrThousands) ? 'decimal' : 'integer';
    case 'moment':
      return clues.zone ? 'timestamptz' : clues.time ? 'timestamp' : 'date';
    case 'boolean':
    case 'answer':
      return 'boolean';
    case 'time':
    case 'json':
      return family;
    case 'other':
      return 'text';
  }
}

/** A type is inferred only if every cell has it, and reading a cell so loses nothing. */
function inferType({ evidence, declared }: SurveyedColumn, { layout }: Survey): OwnType {
  if (declared && declared.kind !== 'text') return { type: declared, basis: 'declared' };
  const { counts, clues, filled } = evidence;
  if (filled === 0) return { type: namedTypes.text, basis: 'unknown' };
  const merged = { ...counts, number: counts.number + counts.money };
  const [family, count] = at(
    (Object.entries(merged) as [Family, number][]).sort(([, a], [, b]) => b - a),
    0,
  );
  if (clues.coded || count * 2 < filled) return { type: namedTypes.text, basis: 'inferred' };
  const name = typeOfFamily(family, evidence);
  // A format that has numbers of its own means text by "1.10".
  const meantAsText = family === 'number' && layout.format !== 'csv' && !clues.ownNumber;
  const partlyZoned = name === 'timestamptz' && clues.noZone;
  const partlyEmpty = hasOwnNull(layout) && (clues.emptyText ?? clues.spaces);
  return counts[family] < filled || partlyEmpty || family === 'answer' || meantAsText || partlyZoned
    ? { type: namedTypes.text, basis: 'inferred', likely: name }
    : { type: namedTypes[name], basis: 'inferred' };
}

export function ownTypes(survey: Survey): OwnType[] {
  const { columns, options } = survey;
  const chosen = new Map(
    Object.entries(options.types ?? {}).map(([name, type]) => {
      const column =
        columns.find((one) => one.name === name) ??
        findByName(plainName(name), columns, (one) => plainName(one.name));
      if (column) return [column, namedTypes[type]];
      const known = quoteAll(columns.slice(0, 30).map((one) => one.name));
      throw unreadable(
        `The file has no column "${name}", which ${nameOption('types')} names. It has ${known}.`,
      );
    }),
  );
  return columns.map((column) => {
    const type = chosen.get(column);
    return type ? { type, basis: 'chosen' } : inferType(column, survey);
  });
}
