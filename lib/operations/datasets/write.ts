import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Role } from '../../core/access/roles';
import { type Dataset, datasetFields, datasetViewSchema, renamed } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { invalidField, RowproofError } from '../../core/errors';
import { columnOf } from '../../core/rules/compile';
import { refuseDeniedTable, withReader } from '../../engine/apps/app-reader';
import type { App } from '../../store/client';
import { definitionOf, editApp, findApp, findAppOf, inApp, sourceOf } from '../apps/app';
import { versioned } from '../apps/editable';
import { byPart, changed, partEdits, partOf, partOperations, replaced } from '../apps/parts';
import { defineOperation } from '../operation';

export const datasets = partOperations(
  'datasets',
  'dataset',
  datasetViewSchema,
  ({ technicalId }) => technicalId,
);

/** Checks the names against the database, and spells them as it does. A column that has gone since `before` is let go. */
async function spelledOut(app: App, role: Role, dataset: Dataset, before?: Dataset): Promise<Dataset> {
  const source = await sourceOf(app, role);
  const resolved = await withReader(source, limits.readSeconds, (reader) => reader.resolve(dataset));
  refuseDeniedTable(source.restrictions, resolved.shape);
  const table = resolved.shape.label;
  if (source.restrictions && resolved.shape.isView && table !== before?.table) {
    throw new RowproofError(
      'PermissionDenied',
      `The view "${table}" may show what the data access policy hides from your role. Ask a Super Admin to add it.`,
    );
  }
  if (resolved.shape.rowId && dataset.key.length > 0)
    throw invalidField(
      'key',
      `The rows of "${table}" are given ids of their own, so its dataset takes no key.`,
    );
  const spelled = (field: string, name: string): string => {
    const column = columnOf(resolved, name);
    if (!column) throw invalidField(field, `The table "${table}" has no column "${name}".`);
    return column.name;
  };
  const types = Object.entries(dataset.columnTypes).filter(
    ([name]) => columnOf(resolved, name) ?? !Object.hasOwn(before?.columnTypes ?? {}, name),
  );
  // What is left of a key would not tell rows apart, so all of it goes.
  const keyBroken = dataset.key.some((name) => !columnOf(resolved, name) && before?.key.includes(name));
  return {
    ...dataset,
    table,
    key: keyBroken ? [] : [...new Set(dataset.key.map((name) => spelled('key', name)))],
    columnTypes: Object.fromEntries(types.map(([name, type]) => [spelled('columnTypes', name), type])),
  };
}

export const createDataset = defineOperation({
  name: 'createAppDataset',
  summary: 'Add a table or a view to an app',
  permission: 'configure',
  input: inApp.extend({
    ...datasetFields,
    key: datasetFields.key.default([]),
    columnTypes: datasetFields.columnTypes.default({}),
  }),
  output: datasetViewSchema,
  async run({ appId, ...fields }, context) {
    const app = await findApp(appId);
    const dataset = await spelledOut(app, context.caller.role, { id: randomUUID(), ...fields });
    await editApp(context, app, dataset.id, `Added the dataset "${dataset.technicalId}"`, (definition) => ({
      ...definition,
      datasets: [...definition.datasets, dataset],
    }));
    return versioned(dataset);
  },
});

export const updateDataset = defineOperation({
  name: 'updateAppDataset',
  summary: "Change a dataset's name, table, key or column types. Its rules stay",
  permission: 'configure',
  input: byPart.extend(z.object(datasetFields).partial().shape),
  output: datasetViewSchema,
  edits: partEdits('datasets', 'dataset'),
  async run({ id, appId, ...changes }, context) {
    const app = await findAppOf('dataset', id, appId);
    const before = partOf(definitionOf(app).datasets, 'dataset', id);
    const dataset = await spelledOut(app, context.caller.role, changed(before, changes), before);
    await editApp(context, app, id, `Changed the dataset "${dataset.technicalId}"`, (definition) => ({
      ...renamed(definition, before.technicalId, dataset.technicalId),
      datasets: replaced(definition.datasets, 'dataset', dataset),
    }));
    return versioned(dataset);
  },
});
