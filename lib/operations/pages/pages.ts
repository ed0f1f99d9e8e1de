import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  type AppPage,
  appPageViewSchema,
  type Definition,
  nodeNames,
  pageFields,
  sameName,
} from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { resultSchema } from '../../core/apps/views';
import { invalidField } from '../../core/errors';
import { withReader } from '../../engine/apps/app-reader';
import { runWidget } from '../../engine/apps/run-widget';
import { definitionOf, editApp, editionFor, findApp, findAppOf, inApp, sourceOf } from '../apps/app';
import { versioned } from '../apps/editable';
import { byPart, changed, partEdits, partOf, partOperations, replaced } from '../apps/parts';
import { found, idSchema } from '../inputs';
import { defineOperation } from '../operation';
import { readKeptResult, widgetResultName } from '../snapshots/kept-results';

export const pages = partOperations('pages', 'page', appPageViewSchema, ({ title }) => title);

function refuseUnknownSources(definition: Definition, { widgets }: AppPage): void {
  const names = nodeNames(definition);
  for (const [index, { source }] of widgets.entries()) {
    if (!names.some((name) => sameName(name, source)))
      throw invalidField(`widgets.${index}.source`, `The app has no dataset or query named "${source}".`);
  }
}

export const createAppPage = defineOperation({
  name: 'createAppPage',
  summary: 'Add a page of table and bar-chart widgets to an app',
  permission: 'configure',
  input: inApp.extend({ ...pageFields, widgets: pageFields.widgets.default([]) }),
  output: appPageViewSchema,
  async run({ appId, ...fields }, context) {
    const page = { id: randomUUID(), ...fields };
    await editApp(context, await findApp(appId), page.id, `Added the page "${page.title}"`, (definition) => {
      refuseUnknownSources(definition, page);
      return { ...definition, pages: [...definition.pages, page] };
    });
    return versioned(page);
  },
});

export const updateAppPage = defineOperation({
  name: 'updateAppPage',
  summary: "Change a page's title or widgets",
  permission: 'configure',
  input: byPart.extend(z.object(pageFields).partial().shape),
  output: appPageViewSchema,
  edits: partEdits('pages', 'page'),
  async run({ id, appId, ...changes }, context) {
    const app = await findAppOf('page', id, appId);
    const page = changed(partOf(definitionOf(app).pages, 'page', id), changes);
    await editApp(context, app, id, `Changed the page "${page.title}"`, (definition) => {
      refuseUnknownSources(definition, page);
      return { ...definition, pages: replaced(definition.pages, 'page', page) };
    });
    return versioned(page);
  },
});

export const getWidgetResult = defineOperation({
  name: 'getWidgetResult',
  summary: "Read what a page's widget shows, without marks",
  permission: 'view',
  input: z.strictObject({
    pageId: idSchema,
    index: z.coerce.number<number | string>().int().min(0).describe("The widget's place, from 0"),
    snapshotId: idSchema.optional().describe('A version, to read what it kept'),
  }),
  output: resultSchema,
  async run({ pageId, index, snapshotId }, { caller }) {
    const app = await findAppOf('page', pageId);
    const { definition, snapshot } = await editionFor(app, caller.role, snapshotId);
    const widget = found(partOf(definition.pages, 'page', pageId).widgets[index], 'widget', String(index));
    if (snapshot) return readKeptResult(app, snapshot, widgetResultName(widget), caller.role);
    return withReader(await sourceOf(app, caller.role, definition), limits.readSeconds, (reader) =>
      runWidget(reader, widget),
    );
  },
});
