import { z } from 'zod';

/** An operation's answer that is a file. */
export interface Download {
  filename: string;
  contentType: string;
  chunks: AsyncIterable<string> | Iterable<string | Uint8Array>;
}

export const downloadSchema = z.custom<Download>();

const CONTENT_TYPES = {
  csv: 'text/csv',
  jsonl: 'application/jsonl',
  sql: 'application/sql',
  html: 'text/html',
  zip: 'application/zip',
};

export function downloadOf(
  name: string,
  format: keyof typeof CONTENT_TYPES,
  chunks: Download['chunks'],
): Download {
  return {
    filename: `${name.replace(/[^\w.-]+/g, '_')}.${format}`,
    contentType: CONTENT_TYPES[format] + (format === 'zip' ? '' : '; charset=utf-8'),
    chunks,
  };
}
