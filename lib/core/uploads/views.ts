/** What the routes of uploads answer. */
import { z } from 'zod';
import { fileColumnSchema, fileOptionsSchema, filePreviewSchema } from '../files/options';
import { versionSchema } from '../version';

export const uploadSchema = z
  .object({
    id: z.string(),
    connectionId: z.string(),
    name: z.string(),
    filename: z.string(),
    columns: z.array(fileColumnSchema),
    rowCount: z.number(),
    options: fileOptionsSchema,
    revision: z.number().describe('Rises with each import and each edit'),
    editCount: z.number().describe('Edits since the last import'),
    version: versionSchema,
    importedBy: z.string(),
    importedAt: z.string(),
  })
  .meta({ id: 'Upload' });

export const uploadFileSchema = z.object({
  id: z.string(),
  filename: z.string(),
  bytes: z.number(),
  expiresAt: z.string(),
});

export const uploadPreviewSchema = filePreviewSchema
  .extend({
    warnings: z
      .array(z.string())
      .describe('Cells that do not fit their type, and what an import would replace'),
  })
  .meta({ id: 'UploadPreview' });

export const uploadRowSchema = z.object({
  rowId: z.string(),
  values: z.record(z.string(), z.string().nullable()),
  revision: z.number(),
});

export type UploadView = z.output<typeof uploadSchema>;
export type UploadFileView = z.output<typeof uploadFileSchema>;
export type UploadPreview = z.output<typeof uploadPreviewSchema>;
export type UploadRowView = z.output<typeof uploadRowSchema>;
