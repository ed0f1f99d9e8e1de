'use server';

import { addUploadRow, deleteUploadRow, updateUploadRow } from '@/lib/operations/uploads/edit';
import { deleteUpload, renameUpload } from '@/lib/operations/uploads/manage';
import { actionOf } from '@/lib/transport/action';

export const rename = actionOf(renameUpload);
export const remove = actionOf(deleteUpload);
export const addRow = actionOf(addUploadRow);
export const saveRow = actionOf(updateUploadRow);
export const removeRow = actionOf(deleteUploadRow);
