/** Rules never block a write, and neither do types: a value is kept as it is given. */
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Patch } from '../../connectors/uploads/stored';
import { MASK } from '../../core/access/mask';
import { isMasked } from '../../core/access/policy';
import { limits } from '../../core/apps/limits';
import { byColumn } from '../../core/entity/definition';
import { invalidField, RowproofError } from '../../core/errors';
import type { FileRow } from '../../core/files/options';
import { plainText } from '../../core/rules/rule';
import { UPLOADS } from '../../core/uploads/connection';
import { uploadLimits } from '../../core/uploads/limits';
import { uploadRowSchema, type UploadRowView } from '../../core/uploads/views';
import { formatCount, quoteAll } from '../../core/wording';
import { store, type Transaction, type Upload } from '../../store/client';
import { findConnection } from '../connections/connection';
import { staleSave } from '../edits/stale';
import { deletedSchema, idSchema } from '../inputs';
import { type Context, defineOperation } from '../operation';
import { caughtUp, toShown } from './catch-up';
import { layoutOf } from './stored';
import { findUpload, lockUpload, restrictionsOnUploads, rowsKey, tableNamed } from './upload';

type Values = Record<string, string | null>;

const valuesSchema = byColumn(plainText(limits.cellLength).nullable());
const wasSchema = byColumn(z.string().nullable());

const inUpload = z.strictObject({ uploadId: idSchema });
const byRow = inUpload.extend({ rowId: z.string().regex(/^\d{1,18}$/, "must be a row's id") });

/** An upload as one role may edit it. */
class Editor {
  private constructor(
    readonly upload: Upload,
    private readonly columns: { name: string; masked: boolean }[],
  ) {}

  static async open(id: string, { caller }: Context): Promise<Editor> {
    const [upload, restrictions] = [
      await findUpload(id, caller.role),
      await restrictionsOnUploads(caller.role),
    ];
    const masked = (name: string): boolean => isMasked(restrictions, tableNamed(upload.name), name);
    return new Editor(
      upload,
      layoutOf(upload).columns.map(({ name }) => ({ name, masked: masked(name) })),
    );
  }

  placeOf(name: string, field: string): number {
    const place = this.columns.findIndex((column) => column.name === name);
    if (place < 0) throw invalidField(field, `The upload "${this.upload.name}" has no column "${name}".`);
    if (!this.columns[place]?.masked) return place;
    throw new RowproofError('PermissionDenied', `The data access policy masks "${name}" for your role.`);
  }

  patchOf(values: Values): Patch {
    return Object.fromEntries(
      Object.entries(values).map(([name, value]) => [this.placeOf(name, 'values'), value]),
    );
  }

  /** The row as the grid would show it now. */
  async read(rowId: bigint): Promise<FileRow | undefined> {
    return caughtUp(await findConnection(UPLOADS), (copy) => copy.row(toShown(this.upload), rowId));
  }

  private stale(
    client: Transaction,
    within: (bigint | string)[],
    sentence: (byWhom: string) => string,
  ): Promise<RowproofError> {
    const { id, revision } = this.upload;
    return staleSave(client, { key: rowsKey(id, ...within), version: String(revision) }, sentence);
  }

  /** Refuses unless the row's cells are still what the caller saw. */
  async expect(rowId: bigint, was: Values): Promise<void> {
    const row = await this.read(rowId);
    if (!row) {
      throw await this.stale(
        store(),
        rowId < this.upload.firstRowId ? [] : [rowId],
        (byWhom) =>
          `The upload "${this.upload.name}" has no row ${rowId}. It has been deleted, or the file has been imported again. The last change was ${byWhom}.`,
      );
    }
    for (const [name, value] of Object.entries(was)) {
      const now = row[this.placeOf(name, 'was')] ?? null;
      if (now === value) continue;
      throw await this.stale(
        store(),
        [rowId, name],
        (byWhom) =>
          `"${name}" in this row was changed to ${now === null ? 'NULL' : JSON.stringify(now.slice(0, 100))} ${byWhom}, after you read it. Nothing was saved. Read the row again, and then repeat your change.`,
      );
    }
  }

  /** Stores an edit, unless its row has changed since `expect` saw it. Without `rowId`, it makes a new row. */
  async record(
    transaction: Transaction,
    edited: string[],
    patch: Patch | null,
    rowId?: bigint,
  ): Promise<{ rowId: bigint; revision: number }> {
    const { id, contentId, revision: seen } = this.upload;
    const now = await lockUpload(transaction, id);
    const since = { contentId, rowId, revision: { gt: seen } };
    if (
      now.contentId !== contentId ||
      (rowId !== undefined && (await transaction.uploadEdit.count({ where: since })) > 0)
    )
      throw await this.stale(
        transaction,
        now.contentId === contentId && rowId ? [rowId] : [],
        (byWhom) => `This row was changed at the same moment, ${byWhom}. Nothing was saved. Read it again.`,
      );
    const rowCount = now.rowCount + (rowId === undefined ? 1 : patch === null ? -1 : 0);
    if (rowCount > uploadLimits.rows)
      throw new RowproofError(
        'TOO_LARGE',
        `An upload may have at most ${formatCount(uploadLimits.rows)} rows.`,
      );
    const row = rowId ?? now.nextRowId;
    const names = this.columns.flatMap(({ name }, place) => (patch && place in patch ? name : []));
    edited.push(rowsKey(id), rowsKey(id, row), ...names.map((name) => rowsKey(id, row, name)));
    const [revision, stamp] = [now.revision + 1, randomUUID()];
    const nextRowId = now.nextRowId + (rowId === undefined ? 1n : 0n);
    await transaction.upload.update({
      where: { id },
      data: { revision, stamp, rowCount, nextRowId, editCount: now.editCount + 1 },
    });
    return transaction.uploadEdit.create({
      data: {
        contentId,
        revision,
        stamp,
        rowId: row,
        cells: patch && JSON.stringify(patch),
      },
    });
  }

  async view({ rowId, revision }: { rowId: bigint; revision: number }): Promise<UploadRowView> {
    const row = (await this.read(rowId)) ?? [];
    const cells = this.columns.map(
      ({ name, masked }, place) => [name, masked ? MASK : (row[place] ?? null)] as const,
    );
    return { rowId: String(rowId), values: Object.fromEntries(cells), revision };
  }
}

export const addUploadRow = defineOperation({
  name: 'addUploadRow',
  summary: 'Add a row at the end of an upload. A column that is left out is NULL',
  permission: 'configure',
  input: inUpload.extend({ values: valuesSchema }),
  output: uploadRowSchema,
  async run({ uploadId, values }, context) {
    const editor = await Editor.open(uploadId, context);
    const patch = editor.patchOf(values);
    return editor.view(
      await context.write(
        uploadId,
        `Added a row to the upload "${editor.upload.name}"`,
        (transaction, edited) => editor.record(transaction, edited, patch),
      ),
    );
  },
});

export const updateUploadRow = defineOperation({
  name: 'updateUploadRow',
  summary: "Change cells of an upload's row. It is a 409 if they are no longer what `was` says",
  permission: 'configure',
  input: byRow.extend({
    values: valuesSchema,
    was: wasSchema.describe('Each of these cells as it was last read'),
  }),
  output: uploadRowSchema,
  async run({ uploadId, rowId, values, was }, context) {
    const editor = await Editor.open(uploadId, context);
    const names = Object.keys(values);
    if (names.length === 0) throw invalidField('values', 'values must name at least one column.');
    const unseen = names.filter((name) => !Object.hasOwn(was, name));
    if (unseen.length > 0)
      throw invalidField('was', `was must say what ${quoteAll(unseen)} held when you read the row.`);
    await editor.expect(BigInt(rowId), was);
    const changed = names.filter((name) => values[name] !== was[name]);
    if (changed.length === 0) return editor.view({ rowId: BigInt(rowId), revision: editor.upload.revision });
    const patch = editor.patchOf(Object.fromEntries(changed.map((name) => [name, values[name] ?? null])));
    const summary = `Changed ${quoteAll(changed)} in row ${rowId} of the upload "${editor.upload.name}"`;
    return editor.view(
      await context.write(uploadId, summary, (transaction, edited) =>
        editor.record(transaction, edited, patch, BigInt(rowId)),
      ),
    );
  },
});

/** A query string carries it as JSON text. */
function fromText(given: unknown): unknown {
  try {
    return typeof given === 'string' ? JSON.parse(given) : given;
  } catch {
    return given;
  }
}

export const deleteUploadRow = defineOperation({
  name: 'deleteUploadRow',
  summary: "Delete an upload's row. It is a 409 if its cells are no longer what `was` says",
  permission: 'configure',
  input: byRow.extend({
    was: z
      .preprocess(fromText, wasSchema)
      .optional()
      .describe('A JSON object of cells as they were last read'),
  }),
  output: deletedSchema,
  async run({ uploadId, rowId, was = {} }, context) {
    const editor = await Editor.open(uploadId, context);
    await editor.expect(BigInt(rowId), was);
    await context.write(
      uploadId,
      `Deleted row ${rowId} of the upload "${editor.upload.name}"`,
      (transaction, edited) => editor.record(transaction, edited, null, BigInt(rowId)),
    );
    return { id: rowId, deleted: true as const };
  },
});
