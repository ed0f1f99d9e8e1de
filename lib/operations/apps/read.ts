import { z } from 'zod';
import { may, type Role } from '../../core/access/roles';
import { partShower } from '../../core/access/shown-app';
import { appSchema, type AppView } from '../../core/apps/views';
import { referencedBy } from '../../core/rules/compile';
import { type App, store } from '../../store/client';
import { findConnection } from '../connections/connection';
import { versionOf } from '../edits/editable';
import { byId, flagSchema, pageOf, paging } from '../inputs';
import { oldestFirst, readPage } from '../listing';
import { defineOperation } from '../operation';
import { definitionOf, findApp, latestVersion, publishedEdition, restrictionsOn } from './app';
import { editableApp, versioned } from './editable';

export async function toAppView(
  app: App,
  role: Role,
  edition: 'draft' | 'published' = 'draft',
): Promise<AppView> {
  const { id, name, connectionId, draftOpen, createdAt } = app;
  const whole = edition === 'draft' ? definitionOf(app) : (await publishedEdition(app)).definition;
  const { rules, ...definition } = whole;
  const version = await latestVersion(id);
  return {
    id,
    name,
    connectionId,
    connectionName: (await findConnection(connectionId)).name,
    draftOpen,
    published: version && {
      id: version.id,
      number: version.number,
      createdAt: version.createdAt.toISOString(),
    },
    ...definition,
    datasets: definition.datasets.map((dataset) => {
      const own = rules.filter(({ datasetId }) => datasetId === dataset.id);
      const references = referencedBy(own, definition.datasets).map(({ technicalId }) => technicalId);
      return { ...versioned(dataset), ruleCount: own.length, references };
    }),
    queries: definition.queries.map(versioned).map(partShower(whole, await restrictionsOn(app, role))),
    pages: definition.pages.map(versioned),
    version: versionOf(editableApp(app)),
    createdAt: createdAt.toISOString(),
  };
}

export const listApps = defineOperation({
  name: 'listApps',
  summary: 'List apps',
  permission: 'view',
  input: z.strictObject(paging),
  output: pageOf(appSchema),
  run(page, { caller }) {
    const edition = may(caller.role, 'configure') ? 'draft' : 'published';
    return readPage(store().app, { orderBy: oldestFirst }, page, (app) =>
      toAppView(app, caller.role, edition),
    );
  },
});

export const getApp = defineOperation({
  name: 'getApp',
  summary: 'Read an app: its draft for a role that may edit it, else what is published',
  permission: 'view',
  input: byId.extend({ published: flagSchema.describe('Read it as its readers do') }),
  output: appSchema,
  run: async ({ id, published }, { caller }) =>
    toAppView(
      await findApp(id),
      caller.role,
      published || !may(caller.role, 'configure') ? 'published' : 'draft',
    ),
});
