import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { keptText } from '../../core/access/literals';
import type { Role } from '../../core/access/roles';
import { partShower } from '../../core/access/shown-app';
import { queryFields, queryViewSchema, renamed } from '../../core/apps/definition';
import { AppReader } from '../../engine/apps/app-reader';
import { guardedStatement } from '../../engine/apps/guard-statement';
import type { App } from '../../store/client';
import { definitionOf, editApp, findApp, findAppOf, inApp, restrictionsOn, sourceOf } from '../apps/app';
import { versioned } from '../apps/editable';
import { byPart, changed, partEdits, partOf, partOperations, replaced } from '../apps/parts';
import { defineOperation } from '../operation';

export const appQueries = partOperations(
  'queries',
  'query',
  queryViewSchema,
  ({ technicalId }) => technicalId,
);

/** Only the text is judged: the tables that it reads may be added later. */
async function refuseUnrunnable(app: App, role: Role, sql: string): Promise<void> {
  guardedStatement(new AppReader(await sourceOf(app, role)), sql);
}

export const createAppQuery = defineOperation({
  name: 'createAppQuery',
  summary: 'Save a query in an app. Other queries and widgets can read it by its technical id',
  permission: 'configure',
  input: inApp.extend({ ...queryFields, inputTables: queryFields.inputTables.default([]) }),
  output: queryViewSchema,
  async run({ appId, ...fields }, context) {
    const app = await findApp(appId);
    const query = { id: randomUUID(), ...fields };
    await refuseUnrunnable(app, context.caller.role, query.sql);
    await editApp(context, app, query.id, `Added the query "${query.technicalId}"`, (definition) => ({
      ...definition,
      queries: [...definition.queries, query],
    }));
    return versioned(query);
  },
});

export const updateAppQuery = defineOperation({
  name: 'updateAppQuery',
  summary: "Change an app's query",
  permission: 'configure',
  input: byPart.extend(z.object(queryFields).partial().shape),
  output: queryViewSchema,
  edits: partEdits('queries', 'query'),
  async run({ id, appId, ...changes }, context) {
    const app = await findAppOf('query', id, appId);
    const before = partOf(definitionOf(app).queries, 'query', id);
    const show = partShower(definitionOf(app), await restrictionsOn(app, context.caller.role));
    const sql = keptText('This query', before.sql, show(before).sql, changes.sql);
    const query = changed(before, { ...changes, sql });
    if (show(before) === before) await refuseUnrunnable(app, context.caller.role, sql);
    await editApp(context, app, id, `Changed the query "${query.technicalId}"`, (definition) =>
      renamed(
        { ...definition, queries: replaced(definition.queries, 'query', query) },
        before.technicalId,
        query.technicalId,
      ),
    );
    return show(versioned(query));
  },
});
