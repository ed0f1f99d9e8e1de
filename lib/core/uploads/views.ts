/** What the routes of uploads answer. */
import { z } from 'zod';
import {
  dateOrders,
  decimalMarks,
  fileColumnTypes,
  fileFormats,
  type FileOption,
  fileOptionsSchema,
} from '../files/options';
import { versionSchema } from '../version';

const columnSchema = z.object({ name: z.string(), type: z.enum(fileColumnTypes) });

export const uploadSchema = z
  .object({
    id: z.string(),
    connectionId: z.string(),
    name: z.string(),
    filename: z.string(),
    columns: z.array(columnSchema),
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

const questionSchema = z.object({
  problem: z.string(),
  row: z.number().nullable(),
  column: z.string().nullable(),
  option: z.enum(Object.keys(fileOptionsSchema.shape) as [FileOption, ...FileOption[]]),
  choices: z.array(z.string()).describe('Values of the option that would settle it'),
});

export const uploadPreviewSchema = z
  .object({
    detected: z.object({
      format: z.enum(fileFormats),
      encoding: z.string().optional(),
      delimiter: z.string().optional(),
      sheet: z.string().optional(),
      sheets: z.array(z.object({ name: z.string(), hidden: z.boolean() })).optional(),
      headerRow: z.number().optional(),
      dateSystem: fileOptionsSchema.shape.dateSystem,
    }),
    columns: z.array(
      columnSchema.extend({
        decimalMark: z.enum(decimalMarks).optional(),
        dateOrder: z.enum(dateOrders).optional(),
      }),
    ),
    rows: z.array(z.array(z.string().nullable())).describe('The first rows'),
    rowCount: z.number().nullable(),
    questions: z.array(questionSchema).describe('The file is not imported while there are any'),
    warnings: z
      .array(z.string())
      .describe('Cells that do not fit their type, and what an import would replace'),
    notes: z.array(z.string()).describe('What was assumed or left out'),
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
