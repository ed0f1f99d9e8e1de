/** Conditions on the catalog's names. */
import type { TableName } from '../../core/table';
import { quoteText } from './dialect';

/** MariaDB's catalog ignores case, even on a server where it tells two tables apart. */
export function isNamed(column: string, name: string): string {
  return `${column} = ${name} AND (@@lower_case_table_names > 0 OR CAST(${column} AS BINARY) = CAST(${name} AS BINARY))`;
}

export function about({ schema, name }: TableName, prefix = ''): string {
  return `${isNamed(`${prefix}TABLE_SCHEMA`, quoteText(schema))} AND ${isNamed(`${prefix}TABLE_NAME`, quoteText(name))}`;
}

export const SYSTEM_SCHEMAS = "('mysql', 'sys', 'information_schema', 'performance_schema')";
