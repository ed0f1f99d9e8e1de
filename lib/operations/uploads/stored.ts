import { z } from 'zod';
import type { UploadLayout } from '../../connectors/uploads/stored';
import { fileOptionsSchema } from '../../core/files/options';
import { documentIn, envelope } from '../../store/documents';

const layoutSchema = envelope<UploadLayout>('columns', 'file', 'tellsEmptyText', 'notes', 'bytes');

export const layoutOf = documentIn('Upload', 'layout', layoutSchema);
export const optionsOf = documentIn('Upload', 'options', fileOptionsSchema);
/** Null for a row that was deleted. */
export const patchOf = documentIn(
  'UploadEdit',
  'cells',
  z.record(z.string(), z.string().nullable()).nullable(),
);
