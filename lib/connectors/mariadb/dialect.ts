import { isIP } from 'node:net';
import type { Column } from '../../core/table';
import { readNetwork } from '../../core/values/spellings';
import { isNull, type Present } from '../../core/values/value';
import { decoded } from '../mysql/charsets';
import { createDialect, quoteText } from '../mysql/dialect';
import type { Dialect } from '../shared/dialect';
import { unwritable } from '../shared/numerals';
import { flavour } from './flavour';

const base = createDialect(flavour);

/**
 * A sort under any collation takes text that ends in NUL for the same text without it, and the server's own
 * order of UUIDs starts from their last part. So both are sorted as the bytes of their text.
 */
function ordered(column: Column, ref: string): string {
  return column.type.kind === 'uuid' || base.ordered(column, ref) !== ref
    ? `CAST(CONVERT(${decoded(column, ref)} USING utf8mb4) AS BINARY)`
    : ref;
}

/** Undefined unless it is one host of the column's own IP version: these types keep no mask. */
function address({ value }: Present, { storage }: Column): string | undefined {
  const host = readNetwork(value) ?? '';
  return storage.base === `inet${isIP(host)}` ? quoteText(host) : undefined;
}

export const dialect: Dialect = {
  ...base,
  ordered,
  locking: { ...base.locking, atOnce: 'SET STATEMENT innodb_lock_wait_timeout = 0 FOR' },
  operand: (value, column, use) =>
    column.type.kind === 'network' ? address(value, column) : base.operand(value, column, use),
  literal(value, column) {
    if (isNull(value) || column.type.kind !== 'network') return base.literal(value, column);
    const sql = address(value, column);
    if (sql === undefined) throw unwritable(column, 'a network, or an address of another kind');
    return sql;
  },
  // No index can be on an expression.
  createIndex: (table, name, keys) =>
    keys.every(({ column, ref }) => ordered(column, ref) === ref)
      ? base.createIndex(table, name, keys)
      : undefined,
};
