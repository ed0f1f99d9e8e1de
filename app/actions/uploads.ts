'use server';

import { addUploadRow, deleteUploadRow, updateUploadRow } from '@/lib/operations/uploads/edit';
import { deleteUpload, renameUpload } from '@/lib/operations/uploads/manage';
import { act, type Acted } from '@/lib/transport/action';

export async function rename(input: unknown): Acted<typeof renameUpload> {
  return act(renameUpload, input);
}

export async function remove(input: unknown): Acted<typeof deleteUpload> {
  return act(deleteUpload, input);
}

export async function addRow(input: unknown): Acted<typeof addUploadRow> {
  return act(addUploadRow, input);
}

export async function saveRow(input: unknown): Acted<typeof updateUploadRow> {
  return act(updateUploadRow, input);
}

export async function removeRow(input: unknown): Acted<typeof deleteUploadRow> {
  return act(deleteUploadRow, input);
}
