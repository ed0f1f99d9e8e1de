import { isDenied, isMasked, type Restrictions } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import { RowproofError } from '../../core/errors';
import { findByName } from '../../core/names';
import type { TableName } from '../../core/table';
import { UPLOADS } from '../../core/uploads/connection';
import type { UploadView } from '../../core/uploads/views';
import { refuseDeniedTable } from '../../engine/apps/app-reader';
import { lockName, store, type Transaction, type Upload } from '../../store/client';
import { storedRestrictionsOf } from '../access/withheld';
import { findConnection } from '../connections/connection';
import { type Editable, versionOf } from '../edits/editable';
import { found } from '../inputs';
import { layoutOf, optionsOf } from './stored';

export function tableNamed(name: string): TableName {
  return { schema: 'main', name };
}

export async function restrictionsOnUploads(role: Role): Promise<Restrictions | null> {
  return storedRestrictionsOf(await findConnection(UPLOADS), role);
}

/** Refuses an upload that the policy denies to the role. */
export async function findUpload(id: string, role: Role): Promise<Upload> {
  const upload = found(await store().upload.findUnique({ where: { id } }), 'upload', id);
  refuseDeniedTable(await restrictionsOnUploads(role), tableNamed(upload.name));
  return upload;
}

/** The upload as it is now. Nobody else changes any upload until the transaction ends. */
export async function lockUpload(transaction: Transaction, id: string): Promise<Upload> {
  await lockName(transaction, UPLOADS);
  return found(await transaction.upload.findUnique({ where: { id } }), 'upload', id);
}

/** Whether the policy withholds anything of a table of this name, whichever columns it has. */
export function isRestricted(restrictions: Restrictions | null, name: string): boolean {
  const table = tableNamed(name);
  const masks = restrictions?.maskedColumns ?? [];
  return isDenied(restrictions, table) || masks.some(({ column }) => isMasked(restrictions, table, column));
}

/** A role that cannot see all of an upload may not replace, rename or delete it. */
export async function requireWholeView(name: string, role: Role): Promise<void> {
  if (!isRestricted(await restrictionsOnUploads(role), name)) return;
  throw new RowproofError(
    'PermissionDenied',
    `The data access policy hides all or part of "${name}" from your role. Ask a Super Admin to do this.`,
  );
}

/** Tables are found ignoring case and underscores, so names must differ in more than those. */
export async function requireFreeName(client: Transaction, name: string, exceptId?: string): Promise<void> {
  const others = await client.upload.findMany({ where: { id: { not: exceptId } }, select: { name: true } });
  const taken = findByName(name, others, (other) => other.name);
  if (!taken) return;
  const message = `There is already an upload named "${taken.name}". Choose another name, or import the file into that one.`;
  throw new RowproofError('CONFLICT', message, { name: message });
}

/** Its rows are guarded apart, by `revision` and by the cells that an editor saw. */
export function editableUpload({ id, name }: Upload): Editable {
  return { key: id, lock: UPLOADS, fields: { name } };
}

/** What the audit log knows an upload's rows by, or one row, or one cell of it. */
export function rowsKey(uploadId: string, ...within: (bigint | string)[]): string {
  return ['rows', uploadId, ...within].join(' ');
}

export function toUploadView(upload: Upload): UploadView {
  const { id, name, filename, rowCount, revision, editCount, importedBy, importedAt } = upload;
  return {
    id,
    connectionId: UPLOADS,
    name,
    filename,
    columns: layoutOf(upload).columns.map((column) => ({ name: column.name, type: column.type })),
    rowCount,
    options: optionsOf(upload),
    revision,
    editCount,
    version: versionOf(editableUpload(upload)),
    importedBy,
    importedAt: importedAt.toISOString(),
  };
}
