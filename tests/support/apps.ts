import { parseUrl } from '../../lib/connectors/url';
import { type Definition, EMPTY, settled } from '../../lib/core/apps/definition';
import { type AppReader, withReader } from '../../lib/engine/apps/app-reader';
import { runQuery } from '../../lib/engine/apps/run-query';
import type { TestDatabase } from './databases';

/** An app with no store. Each dataset's id and technical id are its table's name, and each rule's id its place. */
export function defineApp(
  datasets: Record<string, { rules?: object[]; [field: string]: unknown }>,
  more = {},
) {
  const entries = Object.entries(datasets);
  return settled({
    ...EMPTY,
    datasets: entries.map(([id, { table = id, key = [], columnTypes = {} }]) => ({
      id,
      technicalId: id,
      table,
      key,
      columnTypes,
    })),
    rules: entries
      .flatMap(([datasetId, { rules = [] }]) => rules.map((rule) => ({ ...rule, datasetId })))
      .map((rule, index) => ({ id: `r${index}`, ...rule })),
    ...more,
  } as Definition);
}

export function appSource({ url }: TestDatabase, definition: Definition, restrictions = null) {
  return { endpoint: parseUrl(url), label: 'Test', restrictions, definition };
}

export function readApp<T>(
  database: TestDatabase,
  definition: Definition,
  work: (reader: AppReader) => Promise<T>,
  { restrictions = null, seconds = 60 } = {},
) {
  return withReader(appSource(database, definition, restrictions), seconds, work);
}

export async function queryRows(database: TestDatabase, definition: Definition, sql: string, options = {}) {
  return (await readApp(database, definition, (reader) => runQuery(reader, sql), options)).rows;
}
