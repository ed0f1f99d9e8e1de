import type { z } from 'zod';
import { tableOver } from '../../core/apps/definition';
import { resultSchema, snapshotSchema } from '../../core/apps/views';
import { RowproofError } from '../../core/errors';
import { capitalize } from '../../core/wording';
import { type App, type AppSnapshot, store } from '../../store/client';
import { definitionOf, findApp, inApp, latestVersion, restrictionsOn } from '../apps/app';
import { partOf } from '../apps/parts';
import { found, idSchema, pageOf, paging } from '../inputs';
import { readPage } from '../listing';
import { defineDeletion, defineOperation } from '../operation';
import { readKeptResult, widgetResultName } from './kept-results';
import { type SnapshotKind, toSnapshotView } from './snapshot';

const bySnapshot = inApp.extend({ id: idSchema });

async function findSnapshot(
  kind: SnapshotKind,
  where: z.output<typeof bySnapshot>,
): Promise<[App, AppSnapshot]> {
  const snapshot = await store().appSnapshot.findUnique({ where: { ...where, kind } });
  return [await findApp(where.appId), found(snapshot, kind.toLowerCase(), where.id)];
}

function historyOf(kind: SnapshotKind) {
  const what = kind.toLowerCase();
  return {
    list: defineOperation({
      name: `listApp${capitalize(what)}s`,
      summary: `List an app's ${what}s, newest first`,
      permission: 'view',
      input: inApp.extend(paging),
      output: pageOf(snapshotSchema),
      async run({ appId, ...page }, { caller }) {
        const restrictions = await restrictionsOn(await findApp(appId), caller.role);
        const query = { where: { appId, kind }, orderBy: { number: 'desc' } } as const;
        return readPage(store().appSnapshot, query, page, (row) => toSnapshotView(row, restrictions));
      },
    }),
    get: defineOperation({
      name: `getApp${capitalize(what)}`,
      summary: `Read what an app's ${what} found`,
      permission: 'view',
      input: bySnapshot,
      output: snapshotSchema,
      async run(where, { caller }) {
        const [app, snapshot] = await findSnapshot(kind, where);
        return toSnapshotView(snapshot, await restrictionsOn(app, caller.role));
      },
    }),
    remove: defineDeletion({
      name: `deleteApp${capitalize(what)}`,
      summary: `Delete an app's ${what} with the rows that it kept`,
      permission: 'configure',
      input: bySnapshot,
      async run(where, { write }) {
        const [app, { id, number }] = await findSnapshot(kind, where);
        if ((await latestVersion(app.id))?.id === id)
          throw new RowproofError(
            'CONFLICT',
            'This is the version that readers see. Publish a newer one first.',
          );
        await write(id, `Deleted ${what} ${number} of the app "${app.name}"`, (transaction) =>
          transaction.appSnapshot.deleteMany({ where }),
        );
      },
    }),
  };
}

export const appRuns = historyOf('RUN');
export const appVersions = historyOf('VERSION');

export const getVersionResult = defineOperation({
  name: 'getVersionResult',
  summary: "Read a query's result as it was published",
  permission: 'view',
  input: bySnapshot.extend({ queryId: idSchema }),
  output: resultSchema,
  async run({ queryId, ...where }, { caller }) {
    const [app, version] = await findSnapshot('VERSION', where);
    const { technicalId } = partOf(definitionOf(version).queries, 'query', queryId);
    return readKeptResult(app, version, widgetResultName(tableOver(technicalId)), caller.role);
  },
});
