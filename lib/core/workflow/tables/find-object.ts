import { findByName, findRespelled } from '../../names';
import type { TableEntry } from '../../table';
import type { WorkflowObject } from '../workflow';

type Place = Pick<WorkflowObject['source'], 'database' | 'schema'>;

export function sameName(a: string, b: string, isCaseSensitive: boolean): boolean {
  return isCaseSensitive ? a === b : a.toLowerCase() === b.toLowerCase();
}

/**
 * The schemas that a name may mean, best first; null is the connection's default. On a server whose
 * databases are its schemas, the database stands for the schema. A file has one schema, whatever it is called.
 */
export function schemasMeant({ database, schema }: Place, ownDatabase: string | null): (string | null)[] {
  if (ownDatabase === null) return [null];
  const isOwn = (name: string): boolean => sameName(name, ownDatabase, false);
  if (database !== null) return isOwn(database) ? [schema, database] : [database];
  return schema !== null && isOwn(schema) ? [schema, null] : [schema];
}

export function findIn(
  tables: readonly TableEntry[],
  schema: string | null,
  name: string,
  isCaseSensitive: boolean,
): TableEntry | undefined {
  const exact = tables.filter((table) =>
    schema === null ? table.label === table.name : table.schema === schema,
  );
  const within =
    exact.length > 0
      ? exact
      : tables.filter((table) => schema === null || sameName(table.schema, schema, isCaseSensitive));
  // A connection with no default schema takes a bare name that only one schema has.
  if (isCaseSensitive) {
    const [found, rival] = within.filter((table) => table.name === name);
    return rival ? undefined : found;
  }
  const inAnyCase = within.filter((table) => sameName(table.name, name, false));
  return (
    findByName(name, inAnyCase.length > 0 ? inAnyCase : within, (table) => table.name) ??
    findRespelled(name, within)
  );
}
