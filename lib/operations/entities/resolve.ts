import type { Session } from '../../connectors/connector';
import { hidesColumn, secretsOfPair } from '../../core/access/literals';
import type { Restrictions } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import type { EntityDefinition } from '../../core/entity/definition';
import { compileClause } from '../../core/entity/replay-filter';
import { isRowproofError } from '../../core/errors';
import { defaultKey, resolveKey } from '../../core/plan/choose-key';
import { columnsWithin } from '../../core/plan/fields';
import { mapColumns, requireColumn } from '../../core/plan/map-columns';
import type { Both } from '../../core/side';
import { describeTables } from '../../engine/prepare';
import { restrictionsOfBoth } from '../access/withheld';
import type { FullPipeline } from '../pipelines/pipeline';
import { withCatalogs } from '../pipelines/sessions';

/**
 * Checks every name against the databases, and fills in the target table and the key.
 * While a database cannot be reached, definitions are kept as given and their first run checks them.
 */
export async function resolveDefinitions(
  pipeline: FullPipeline,
  role: Role,
  definitions: EntityDefinition[],
): Promise<EntityDefinition[]> {
  try {
    return await withCatalogs(pipeline, async (sessions) => {
      const restrictions = await restrictionsOfBoth(pipeline, role);
      const resolved: EntityDefinition[] = [];
      for (const definition of definitions)
        resolved.push(await resolve(sessions, pipeline, restrictions, definition));
      return resolved;
    });
  } catch (error) {
    if (isRowproofError(error) && ['CONNECTION_FAILED', 'AUTHENTICATION_FAILED'].includes(error.code))
      return definitions;
    throw error;
  }
}

async function resolve(
  sessions: Both<Session>,
  pipeline: FullPipeline,
  restrictions: Both<Restrictions | null>,
  definition: EntityDefinition,
): Promise<EntityDefinition> {
  const tables = await describeTables(sessions, definition, restrictions);
  const mapped = mapColumns(tables, definition);
  const chosen = definition.key.length > 0;
  // A default key that cannot serve is left for a run to explain, since a mapping may still be added.
  const key = chosen
    ? definition.key.map((name) => requireColumn(name, tables.source, 'source', 'the key').name)
    : defaultKey(tables, mapped);
  if (chosen)
    resolveKey(
      key,
      tables,
      mapped.map((column) => ({ ...column, fieldFunction: undefined })),
    );
  const secrets = secretsOfPair(restrictions, definition);
  const clauses = definition.filter?.clauses.map((clause) => {
    const column = requireColumn(clause.column, tables.source, 'source', 'the entity filter');
    compileClause(clause, column, pipeline.source.timeZone, !hidesColumn(secrets, column.name));
    return { ...clause, column: column.name };
  });
  const spell = (side: 'source' | 'target', name: string): string =>
    requireColumn(name, tables[side], side, 'the entity').name;
  return {
    sourceTable: tables.source.label,
    targetTable: tables.target.label,
    key,
    columnMapping: Object.fromEntries(
      Object.entries(definition.columnMapping).flatMap(([from, to]): [string, string | null][] =>
        to === null && columnsWithin(from, tables.source).length > 0
          ? mapped.filter(({ dropped }) => dropped).map(({ name }) => [name, null])
          : [[spell('source', from), to === null ? null : spell('target', to)]],
      ),
    ),
    filter: clauses ? { clauses } : null,
    fieldFunctions: Object.fromEntries(
      Object.entries(definition.fieldFunctions).map(([name, fieldFunction]) => [
        spell('target', name),
        fieldFunction,
      ]),
    ),
  };
}
