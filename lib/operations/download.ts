import { z } from 'zod';

/** An operation's answer that is a file. */
export interface Download {
  filename: string;
  contentType: string;
  chunks: AsyncIterable<string>;
}

export const downloadSchema = z.custom<Download>();
