import { RowproofError } from '../core/errors';
import type { Connector } from './connector';
import { mysql } from './mysql';
import { script as mysqlScript } from './mysql/script';
import { postgresql } from './postgresql';
import { script as postgresqlScript } from './postgresql/script';
import type { ScriptWriter } from './shared/script';
import { sqlite } from './sqlite';
import { script as sqliteScript } from './sqlite/script';

export const connectors: readonly Connector[] = [postgresql, mysql, sqlite];

export function connectorFor(engine: string): Connector {
  const connector = connectors.find(({ id }) => id === engine);
  if (!connector) throw new RowproofError('INVALID_INPUT', `There is no connector named "${engine}".`);
  return connector;
}

export function isFileBased(engine: string): boolean {
  return connectorFor(engine).defaultPort === null;
}

const scriptWriters = new Map([
  [postgresql, postgresqlScript],
  [mysql, mysqlScript],
  [sqlite, sqliteScript],
]);

export function scriptWriterFor(engine: string): ScriptWriter {
  const connector = connectorFor(engine);
  const writer = scriptWriters.get(connector);
  if (!writer) throw new RowproofError('CONFLICT', `A ${connector.label} target takes no SQL script.`);
  return writer;
}
