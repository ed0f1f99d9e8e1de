/** Datasets, rules, queries and pages are lists in an app's definition, and are listed, read and deleted alike. */
import type { z } from 'zod';
import type { Role } from '../../core/access/roles';
import { partShower } from '../../core/access/shown-app';
import { type Definition, unlinked } from '../../core/apps/definition';
import type { Versioned } from '../../core/version';
import { capitalize } from '../../core/wording';
import type { App, Transaction } from '../../store/client';
import type { Editable } from '../edits/editable';
import { byId, found, idSchema, pageOf, paging } from '../inputs';
import { pageFrom } from '../listing';
import { defineDeletion, defineOperation } from '../operation';
import { definitionOf, editApp, editionFor, findApp, findAppOf, inApp, restrictionsOn } from './app';
import { editablePart, lockOf, versioned } from './editable';

export const byPart = byId.extend({ appId: idSchema.optional() });

export function partOf<T extends { id: string }>(parts: readonly T[], what: string, id: string): T {
  return found(
    parts.find((part) => part.id === id),
    what,
    id,
  );
}

export function replaced<T extends { id: string }>(parts: readonly T[], what: string, part: T): T[] {
  return parts.with(parts.indexOf(partOf(parts, what, part.id)), part);
}

/** A change leaves alone the fields that it does not name. */
export function changed<T extends object>(part: T, changes: Partial<T>): T {
  return {
    ...part,
    ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)),
  };
}

/** For an operation's `edits`. */
export function partEdits(
  list: List | 'rules',
  what: string,
): (input: z.output<typeof byPart>, client: Transaction) => Promise<Editable> {
  return async ({ id, appId }, client) => {
    const app = await findAppOf(what, id, appId, client);
    const definition = definitionOf(app);
    return {
      ...editablePart(partOf<{ id: string }>(definition[list], what, id)),
      lock: lockOf(app.id),
      tables: list === 'rules' ? definition.datasets.map(({ table }) => table) : undefined,
    };
  };
}

type List = 'datasets' | 'queries' | 'pages';
type Part<L extends List> = Definition[L][number];

// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- each operation's type comes from its schemas
export function partOperations<L extends List>(
  list: L,
  what: string,
  schema: z.ZodType<Versioned<Part<L>>>,
  nameOf: (part: Part<L>) => string,
) {
  const partsOf = (definition: Definition): Part<L>[] => definition[list];
  async function viewsOf(app: App, role: Role): Promise<Versioned<Part<L>>[]> {
    const { definition } = await editionFor(app, role);
    return partsOf(definition)
      .map(versioned)
      .map(partShower(definition, await restrictionsOn(app, role)));
  }
  return {
    list: defineOperation({
      name: `listApp${capitalize(list)}`,
      summary: `List an app's ${list}`,
      permission: 'view',
      input: inApp.extend(paging),
      output: pageOf(schema),
      run: async ({ appId, ...page }, { caller }) =>
        pageFrom(await viewsOf(await findApp(appId), caller.role), page),
    }),
    get: defineOperation({
      name: `getApp${capitalize(what)}`,
      summary: `Read an app's ${what}`,
      permission: 'view',
      input: byPart,
      output: schema,
      run: async ({ id, appId }, { caller }) =>
        partOf(await viewsOf(await findAppOf(what, id, appId), caller.role), what, id),
    }),
    remove: defineDeletion({
      name: `deleteApp${capitalize(what)}`,
      summary: `Delete a ${what} from an app's draft. The database is not touched`,
      permission: 'configure',
      input: byPart,
      async run({ id, appId }, context) {
        const app = await findAppOf(what, id, appId);
        const part = partOf(partsOf((await editionFor(app, context.caller.role)).definition), what, id);
        await editApp(context, app, id, `Deleted the ${what} "${nameOf(part)}"`, (definition) => {
          const left = {
            ...definition,
            [list]: partsOf(definition).filter((other) => other.id !== id),
            rules: definition.rules.filter(({ datasetId }) => datasetId !== id),
          };
          return list === 'pages' ? left : unlinked(left, nameOf(part));
        });
      },
    }),
  };
}
