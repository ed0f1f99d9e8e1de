import { z } from 'zod';
import { isDenied } from '../../core/access/policy';
import { EMPTY, sqlSchema } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { resultSchema } from '../../core/apps/views';
import { RowproofError } from '../../core/errors';
import { withReader } from '../../engine/apps/app-reader';
import { generatedSql } from '../../engine/apps/compose-query';
import { runQuery } from '../../engine/apps/run-query';
import { connectionSource, findApp, inApp, sourceOf } from '../apps/app';
import { findConnection } from '../connections/connection';
import { idSchema, pageOf } from '../inputs';
import { defineOperation } from '../operation';

export const onConnection = z.strictObject({ connectionId: idSchema });

const queryRequest = {
  sql: sqlSchema,
  maxRows: z.number().int().min(1).max(limits.queryRows.most).default(limits.queryRows.usual),
  timeoutSeconds: z.number().min(1).max(limits.querySeconds.most).default(limits.querySeconds.usual),
};

export const queryApp = defineOperation({
  name: 'queryApp',
  summary: "Run one read-only query on an app's datasets, saved queries and validation results",
  permission: 'configure',
  input: inApp.extend(queryRequest),
  output: resultSchema,
  run: async ({ appId, sql, maxRows, timeoutSeconds }, { caller }) =>
    withReader(await sourceOf(await findApp(appId), caller.role), timeoutSeconds, (reader) =>
      runQuery(reader, sql, maxRows),
    ),
});

export const queryConnection = defineOperation({
  name: 'queryConnection',
  summary: 'Run one read-only query on a connection',
  permission: 'configure',
  input: onConnection.extend(queryRequest),
  output: resultSchema,
  run: async ({ connectionId, sql, maxRows, timeoutSeconds }, { caller }) =>
    withReader(
      await connectionSource(await findConnection(connectionId), caller.role, EMPTY),
      timeoutSeconds,
      (reader) => runQuery(reader, sql, maxRows),
    ),
});

export const listConnectionTables = defineOperation({
  name: 'listConnectionTables',
  summary: "List a connection's tables and views, each with the name by which SQL reads it",
  permission: 'configure',
  input: onConnection,
  output: pageOf(z.object({ name: z.string(), sql: z.string(), isView: z.boolean() })),
  async run({ connectionId }, { caller }) {
    const source = await connectionSource(await findConnection(connectionId), caller.role, EMPTY);
    return withReader(source, limits.readSeconds, async (reader) => {
      const items = (await (await reader.session()).listTables())
        .filter((table) => !isDenied(source.restrictions, table))
        .map(({ label, schema, name, isView }) => ({
          name: label,
          sql: (label === name ? [name] : [schema, name]).map(reader.dialect.base.quote).join('.'),
          isView,
        }));
      return { items, total: items.length };
    });
  },
});

export const getGeneratedNode = defineOperation({
  name: 'getGeneratedNode',
  summary: "Read the SQL behind one of an app's two validation nodes",
  permission: 'configure',
  input: inApp.extend({ node: z.enum(['rules', 'errors']) }),
  output: z.object({ technicalId: z.string(), sql: z.string() }),
  async run({ appId, node }, { caller }) {
    const source = await sourceOf(await findApp(appId), caller.role);
    const { generated } = source.definition;
    if (!generated)
      throw new RowproofError('NOT_FOUND', "The validation nodes appear with the app's first rule.");
    const sql = await withReader(source, limits.readSeconds, (reader) => generatedSql(reader, node));
    return { technicalId: generated[node], sql };
  },
});
