import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { connectorFor } from '../../connectors/registry';
import { EMPTY } from '../../core/apps/definition';
import { appSchema } from '../../core/apps/views';
import { invalidField, RowproofError } from '../../core/errors';
import { ruleDialectOf } from '../../engine/apps/app-reader';
import { store } from '../../store/client';
import { addressOf } from '../connections/connection';
import { byId, idSchema, titleSchema } from '../inputs';
import { defineDeletion, defineOperation } from '../operation';
import { definitionOf, findApp, inApp, latestVersion, lockApp } from './app';
import { changedParts, editableApp } from './editable';
import { toAppView } from './read';

export const createApp = defineOperation({
  name: 'createApp',
  summary: 'Add an app: a set of datasets, rules, queries and pages on one connection',
  permission: 'configure',
  input: z.strictObject({ name: titleSchema, connectionId: idSchema }),
  output: appSchema,
  async run({ name, connectionId }, { caller, write }) {
    const connection = await store().connection.findUnique({ where: { id: connectionId, deletedAt: null } });
    if (!connection)
      throw invalidField('connectionId', `There is no connection with the id "${connectionId}".`);
    ruleDialectOf(connectorFor(addressOf(connection).engine));
    const data = { id: randomUUID(), name, connectionId, definition: JSON.stringify(EMPTY), partIds: [] };
    return toAppView(
      await write(data.id, `Added the app "${name}"`, (transaction) => transaction.app.create({ data })),
      caller.role,
    );
  },
});

export const updateApp = defineOperation({
  name: 'updateApp',
  summary: 'Rename an app',
  permission: 'configure',
  input: byId.extend({ name: titleSchema.optional(), connectionId: idSchema.optional() }),
  output: appSchema,
  edits: async ({ id }, client) => editableApp(await findApp(id, client)),
  async run({ id, name, connectionId }, { caller, write }) {
    const app = await findApp(id);
    if (connectionId !== undefined && connectionId !== app.connectionId)
      throw invalidField(
        'connectionId',
        "An app stays on its connection, whose policy guards the app's history.",
      );
    return toAppView(
      await write(id, `Renamed the app "${app.name}"`, (transaction) =>
        transaction.app.update({ where: { id }, data: { name } }),
      ),
      caller.role,
    );
  },
});

export const deleteApp = defineDeletion({
  name: 'deleteApp',
  summary: 'Delete an app with its runs and versions. The database is not touched',
  permission: 'configure',
  input: byId,
  async run({ id }, { write }) {
    const { name } = await findApp(id);
    await write(id, `Deleted the app "${name}"`, (transaction) =>
      transaction.app.deleteMany({ where: { id } }),
    );
  },
});

export const openAppDraft = defineOperation({
  name: 'openAppDraft',
  summary: 'Open a draft, so that readers see the published snapshot. Any edit does this too',
  permission: 'configure',
  input: inApp,
  output: appSchema,
  async run({ appId: id }, { caller, write }) {
    const { name } = await findApp(id);
    return toAppView(
      await write(id, `Opened a draft of the app "${name}"`, (transaction) =>
        transaction.app.update({ where: { id }, data: { draftOpen: true } }),
      ),
      caller.role,
    );
  },
});

export const discardAppDraft = defineOperation({
  name: 'discardAppDraft',
  summary: "Throw an app's draft away, and go back to its published version",
  permission: 'configure',
  input: inApp,
  output: appSchema,
  async run({ appId: id }, { caller, write }) {
    const { name } = await findApp(id);
    if (!(await latestVersion(id)))
      throw new RowproofError(
        'CONFLICT',
        `The app "${name}" was never published, so it has no version to go back to.`,
      );
    return toAppView(
      await write(id, `Discarded the draft of the app "${name}"`, async (transaction, edited) => {
        const draft = await lockApp(transaction, id);
        const { definition } = await transaction.appSnapshot.findFirstOrThrow({
          where: { appId: id, kind: 'VERSION' },
          orderBy: { number: 'desc' },
        });
        edited.push(...changedParts(definitionOf(draft), definitionOf({ definition })));
        return transaction.app.update({ where: { id }, data: { definition, draftOpen: false } });
      }),
      caller.role,
    );
  },
});
