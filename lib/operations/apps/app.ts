import { z } from 'zod';
import type { Restrictions } from '../../core/access/policy';
import { may, type Role } from '../../core/access/roles';
import { refuseUncovering } from '../../core/access/shown-app';
import { type Definition, definitionSchema, settled } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { RowproofError } from '../../core/errors';
import type { AppSource } from '../../engine/apps/app-reader';
import {
  type App,
  type AppSnapshot,
  type Connection,
  lockName,
  store,
  type Transaction,
} from '../../store/client';
import { documentIn } from '../../store/documents';
import { restrictionsOf, storedRestrictionsOf } from '../access/withheld';
import { databaseOf, findConnection } from '../connections/connection';
import { found, idSchema } from '../inputs';
import type { Context } from '../operation';
import { changedParts, lockOf } from './editable';

export const inApp = z.strictObject({ appId: idSchema });

export async function findApp(id: string, client: Transaction = store()): Promise<App> {
  return found(await client.app.findUnique({ where: { id } }), 'app', id);
}

export async function findAppOf(
  what: string,
  partId: string,
  appId?: string,
  client: Transaction = store(),
): Promise<App> {
  return found(await client.app.findFirst({ where: { id: appId, partIds: { has: partId } } }), what, partId);
}

/** Also of a snapshot. */
export const definitionOf = documentIn('App', 'definition', definitionSchema);

export function latestVersion(appId: string, client: Transaction = store()): Promise<AppSnapshot | null> {
  return client.appSnapshot.findFirst({ where: { appId, kind: 'VERSION' }, orderBy: { number: 'desc' } });
}

/** A definition, with the snapshot whose rows go with it. Without one, it is read on the live rows. */
export interface Edition {
  definition: Definition;
  snapshot?: AppSnapshot;
}

/** What readers see: while a draft is open, the published version with its own rows. */
export async function publishedEdition(app: App): Promise<Edition> {
  const definition = definitionOf(app);
  if (!app.draftOpen) return { definition };
  const snapshot = await latestVersion(app.id);
  return snapshot
    ? { definition: definitionOf(snapshot), snapshot }
    : { definition: { ...definition, pages: [] } };
}

/** The snapshot asked for; else the draft for an author, and what is published for anyone else. */
export async function editionFor(app: App, role: Role, snapshotId?: string): Promise<Edition> {
  if (snapshotId === undefined)
    return may(role, 'configure') ? { definition: definitionOf(app) } : publishedEdition(app);
  const row = await store().appSnapshot.findUnique({ where: { id: snapshotId, appId: app.id } });
  const snapshot = found(row, 'run or version', snapshotId);
  return { definition: definitionOf(snapshot), snapshot };
}

export async function connectionSource(
  connection: Connection,
  role: Role,
  definition: Definition,
): Promise<AppSource> {
  const { endpoint } = await databaseOf(connection);
  return {
    endpoint,
    label: connection.name,
    restrictions: await restrictionsOf(connection, role),
    definition,
  };
}

/** For reading what is stored of an app. */
export async function restrictionsOn(
  app: Pick<App, 'connectionId'>,
  role: Role,
): Promise<Restrictions | null> {
  return storedRestrictionsOf(await findConnection(app.connectionId), role);
}

export async function sourceOf(app: App, role: Role, definition = definitionOf(app)): Promise<AppSource> {
  return connectionSource(await findConnection(app.connectionId), role, definition);
}

/** The app as it is now, which nobody else changes until the transaction ends. */
export async function lockApp(transaction: Transaction, id: string): Promise<App> {
  await lockName(transaction, lockOf(id));
  return found(await transaction.app.findUnique({ where: { id } }), 'app', id);
}

/** Every edit goes through here, and opens a draft. */
export async function editApp(
  { write, caller }: Context,
  { id, name, connectionId }: App,
  subjectId: string,
  summary: string,
  edit: (definition: Definition) => Definition,
): Promise<Definition> {
  const restrictions = await restrictionsOn({ connectionId }, caller.role);
  return write(subjectId, `${summary} in the app "${name}"`, async (transaction, changedIds) => {
    const app = await lockApp(transaction, id);
    const edited = settled(edit(definitionOf(app)));
    const definition = JSON.stringify(edited);
    if (definition.length > limits.definitionBytes && definition.length > app.definition.length) {
      throw new RowproofError(
        'TOO_LARGE',
        `An app's datasets, rules, queries and pages may take at most ${limits.definitionBytes >> 20} MB together. Split it into several apps.`,
      );
    }
    refuseUncovering(definitionOf(app), edited, restrictions);
    changedIds.push(...changedParts(definitionOf(app), edited));
    const partIds = app.partIds.includes(subjectId) ? undefined : { push: subjectId };
    await transaction.app.update({
      where: { id },
      data: { definition, partIds, draftOpen: true },
      select: { id: true },
    });
    return edited;
  });
}
