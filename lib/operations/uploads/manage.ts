import { uploads } from '../../connectors/uploads';
import { rules } from '../../connectors/uploads/cells';
import { restrictableRoles } from '../../core/access/policy';
import { type Definition, nodeNames, sameName } from '../../core/apps/definition';
import { RowproofError } from '../../core/errors';
import { findByName } from '../../core/names';
import { readStatement } from '../../core/sql/statement';
import { UPLOADS } from '../../core/uploads/connection';
import { uploadNameSchema } from '../../core/uploads/names';
import { uploadSchema } from '../../core/uploads/views';
import type { Transaction } from '../../store/client';
import { definitionOf, latestVersion } from '../apps/app';
import { definitionOf as entityDefinitionOf } from '../entities/definition';
import { byId, found } from '../inputs';
import { defineDeletion, defineOperation } from '../operation';
import {
  editableUpload,
  findUpload,
  isRestricted,
  lockUpload,
  requireFreeName,
  requireWholeView,
  restrictionsOnUploads,
  toUploadView,
} from './upload';

/** In SQL, a name with no schema is one of the app's own nodes before it is a table. */
function nodesReading(definition: Definition, isIt: (table: string) => boolean): string[] {
  const isNode = (name: string): boolean => nodeNames(definition).some((node) => sameName(node, name));
  const reads = (sql: string): boolean =>
    readStatement(sql, uploads.lexis, rules).tables.some((parts) => {
      const name = parts.at(-1)?.text ?? '';
      return isIt(name) && (parts.length > 1 || !isNode(name));
    });
  return [
    ...definition.datasets
      .filter(({ table }) => isIt(table))
      .map((one) => `the dataset "${one.technicalId}"`),
    ...definition.queries.filter(({ sql }) => reads(sql)).map((one) => `the query "${one.technicalId}"`),
  ];
}

/** Entities and apps know an upload by its name, and would be left without a table. */
async function refuseIfUsed(transaction: Transaction, name: string): Promise<void> {
  const isIt = (table: string | null): boolean => findByName(name, [table ?? ''], (one) => one) !== undefined;
  const pipelines = await transaction.pipeline.findMany({
    where: { OR: [{ sourceConnectionId: UPLOADS }, { targetConnectionId: UPLOADS }] },
    include: { entities: true },
  });
  const users = pipelines.flatMap(({ entities, ...pipeline }) =>
    entities
      .filter(
        ({ id, sourceTable, definition }) =>
          (pipeline.sourceConnectionId === UPLOADS && isIt(sourceTable)) ||
          (pipeline.targetConnectionId === UPLOADS &&
            isIt(entityDefinitionOf({ id, definition }).targetTable)),
      )
      .map(({ sourceTable }) => `the entity "${sourceTable}" of the pipeline "${pipeline.name}"`),
  );
  for (const app of await transaction.app.findMany({ where: { connectionId: UPLOADS } })) {
    const version = app.draftOpen ? await latestVersion(app.id, transaction) : null;
    users.push(...nodesReading(definitionOf(app), isIt).map((node) => `${node} of the app "${app.name}"`));
    if (version && nodesReading(definitionOf(version), isIt).length > 0)
      users.push(`the published version of the app "${app.name}"`);
  }
  if (users.length === 0) return;
  throw new RowproofError(
    'CONFLICT',
    `The upload "${name}" is used by ${users.slice(0, 5).join(' and ')}. Change or delete ${users.length === 1 ? 'that' : 'those'} first.`,
  );
}

export const renameUpload = defineOperation({
  name: 'renameUpload',
  summary: 'Rename an upload that no entity, app or policy names',
  permission: 'configure',
  input: byId.extend({ name: uploadNameSchema }),
  output: uploadSchema,
  edits: async ({ id }, client) =>
    editableUpload(found(await client.upload.findUnique({ where: { id } }), 'upload', id)),
  async run({ id, name }, { caller, write }) {
    const before = await findUpload(id, caller.role);
    if (name === before.name) return toUploadView(before);
    for (const one of [before.name, name]) await requireWholeView(one, caller.role);
    for (const role of restrictableRoles) {
      if (!isRestricted(await restrictionsOnUploads(role), before.name)) continue;
      throw new RowproofError(
        'CONFLICT',
        `The data access policy names "${before.name}", and would not cover it under another name. A Super Admin must change the policy first.`,
      );
    }
    return toUploadView(
      await write(id, `Renamed the upload "${before.name}"`, async (transaction) => {
        await refuseIfUsed(transaction, (await lockUpload(transaction, id)).name);
        await requireFreeName(transaction, name, id);
        return transaction.upload.update({ where: { id }, data: { name } });
      }),
    );
  },
});

export const deleteUpload = defineDeletion({
  name: 'deleteUpload',
  summary: 'Delete an upload that no entity or app uses, with its rows and edits',
  permission: 'configure',
  input: byId,
  async run({ id }, { caller, write }) {
    const { name } = await findUpload(id, caller.role);
    await requireWholeView(name, caller.role);
    await write(id, `Deleted the upload "${name}"`, async (transaction) => {
      const upload = await lockUpload(transaction, id);
      await refuseIfUsed(transaction, upload.name);
      await transaction.upload.delete({ where: { id } });
      await transaction.uploadContent.delete({ where: { id: upload.contentId } });
    });
  },
});
