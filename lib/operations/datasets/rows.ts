import { z } from 'zod';
import type { Role } from '../../core/access/roles';
import type { Dataset } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { countSchema, datasetColumnSchema, rowsSchema } from '../../core/apps/views';
import { nameSchema } from '../../core/entity/definition';
import { plainText } from '../../core/rules/rule';
import { withReader } from '../../engine/apps/app-reader';
import { datasetColumns } from '../../engine/apps/checked-dataset';
import type { App } from '../../store/client';
import { type Edition, editionFor, findAppOf, sourceOf } from '../apps/app';
import { partOf } from '../apps/parts';
import { flagSchema, idSchema, pageOf, paging } from '../inputs';
import { defineOperation } from '../operation';
import { countKept, readKept } from '../snapshots/kept-rows';
import { countLive, readLive } from './live-rows';

export const inDataset = z.strictObject({ datasetId: idSchema });
const inSnapshot = inDataset.extend({
  snapshotId: idSchema.optional().describe('A run or a version, to read what it kept'),
});

export async function findDataset(
  id: string,
  role: Role,
  snapshotId?: string,
): Promise<Edition & { app: App; dataset: Dataset }> {
  const app = await findAppOf('dataset', id);
  const edition = await editionFor(app, role, snapshotId);
  return { ...edition, app, dataset: partOf(edition.definition.datasets, 'dataset', id) };
}

export const listDatasetRows = defineOperation({
  name: 'listDatasetRows',
  summary: "Read a page of a dataset's rows, each with the rules that it fails",
  permission: 'view',
  input: inSnapshot.extend({
    failingOnly: flagSchema,
    ruleId: idSchema.optional().describe('Only rows that fail this rule'),
    search: plainText(200).optional().describe('Only rows in which some cell holds this, in any case'),
    column: nameSchema.optional().describe('Only rows in which this column is exactly `value`'),
    value: plainText(limits.parameterLength).optional(),
    sort: nameSchema.optional().describe('Live rows only'),
    descending: flagSchema,
    count: z
      .enum(['auto', 'wait', 'skip'])
      .default('auto')
      .describe('With `auto`, a page of a large table does not wait for `failingRows`'),
    ...paging,
  }),
  output: rowsSchema,
  async run({ datasetId, snapshotId, count, ...request }, { caller }) {
    const { app, dataset, definition, snapshot } = await findDataset(datasetId, caller.role, snapshotId);
    if (snapshot) return readKept(app, snapshot, datasetId, caller.role, request);
    return readLive(await sourceOf(app, caller.role, definition), dataset, request, count);
  },
});

export const countDatasetRows = defineOperation({
  name: 'countDatasetRows',
  summary: 'Count the rows of a whole dataset, and those that fail each rule',
  permission: 'view',
  input: inSnapshot,
  output: countSchema,
  async run({ datasetId, snapshotId }, { caller }) {
    const { app, dataset, definition, snapshot } = await findDataset(datasetId, caller.role, snapshotId);
    if (snapshot) return countKept(app, snapshot, datasetId, caller.role);
    return countLive(await sourceOf(app, caller.role, definition), dataset);
  },
});

export const listDatasetColumns = defineOperation({
  name: 'listDatasetColumns',
  summary: "List a dataset's columns with their types",
  permission: 'view',
  input: inDataset,
  output: pageOf(datasetColumnSchema),
  async run({ datasetId }, { caller }) {
    const { app, dataset } = await findDataset(datasetId, caller.role);
    const items = await withReader(await sourceOf(app, caller.role), limits.readSeconds, async (reader) =>
      datasetColumns(dataset, reader.relation(await reader.describe(dataset.table))),
    );
    return { items, total: items.length };
  },
});
