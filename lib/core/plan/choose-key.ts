import { fieldFunctionLabels } from '../entity/field-functions';
import { RowproofError } from '../errors';
import type { Both } from '../side';
import type { Column, TableShape } from '../table';
import { quoteAll } from '../wording';
import { type MappedColumn, requireColumn } from './map-columns';

/** The source's primary key, else the source columns that map to the target's. Empty when there is neither. */
export function defaultKey(tables: Both<TableShape>, mapped: readonly MappedColumn[]): string[] {
  if (tables.source.primaryKey.length > 0) return tables.source.primaryKey;
  const names = tables.target.primaryKey.map(
    (name) => mapped.find(({ target }) => target?.name === name)?.source?.name,
  );
  return names.every((name) => name !== undefined) ? names : [];
}

export function resolveKey(
  names: readonly string[],
  tables: Both<TableShape>,
  mapped: readonly MappedColumn[],
): Both<Column>[] {
  return names.map((name) => {
    const source = requireColumn(name, tables.source, 'source', 'the key');
    const { target, fieldFunction } = mapped.find((column) => column.source === source) ?? {};
    if (!target) {
      throw new RowproofError(
        'SchemaIncompatible',
        `The key column "${source.name}" has no match in the target table "${tables.target.label}". Map it to a target column, or choose another key.`,
      );
    }
    if (fieldFunction) {
      throw new RowproofError(
        'SchemaIncompatible',
        `The target's key column "${target.name}" is written by the field function ${fieldFunctionLabels[fieldFunction.type]}, so the two sides hold different keys. Choose a key that the pipeline copies unchanged.`,
      );
    }
    return { source, target };
  });
}

export function missingKeyError(tables: Both<TableShape>, mapped: readonly MappedColumn[]): RowproofError {
  if (tables.source.image && tables.target.primaryKey.length > 0) {
    return new RowproofError(
      'KEY_MISSING',
      `No field of the source "${tables.source.label}" pairs with the target's key (${quoteAll(tables.target.primaryKey)}). Map the field that holds it, such as "_id", or choose another key.`,
    );
  }
  const candidates = (['source', 'target'] as const).flatMap((side) =>
    tables[side].indexes
      .filter(
        ({ unique, columns }) =>
          unique &&
          columns.every((name) =>
            mapped.some((column) => column[side]?.name === name && column.source && column.target),
          ),
      )
      .map(({ name, columns }) => `the ${side}'s unique index "${name}" (${columns.join(', ')})`),
  );
  const hint = candidates.length > 0 ? `, for which ${candidates.slice(0, 3).join(' or ')} could serve` : '';
  return new RowproofError(
    'KEY_MISSING',
    `The source table "${tables.source.label}" has no primary key, so its rows cannot be matched. Choose a logical key${hint}, or set the keyless option to compare whole rows.`,
  );
}
