import { createReadStream } from 'node:fs';
import { messageOf, RowproofError } from '../../core/errors';
import type { Both } from '../../core/side';
import { decodeWorkflow } from '../../core/workflow/language/decode';
import { MAX_FILE_BYTES } from '../../core/workflow/language/limits';
import { requireWorkflow } from '../../core/workflow/language/load';
import { describeProblem } from '../../core/workflow/language/findings';
import type { Problem, Workflow } from '../../core/workflow/workflow';
import { type Database, Databases } from '../../engine/databases';
import { plain } from '../terminal';

/** Stops just past the limit, so that a huge or endless file is refused at once. */
export async function readBytes(path: string, kind = 'workflow'): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === '-'
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_FILE_BYTES) break;
    }
  } catch (error) {
    throw new RowproofError('INVALID_INPUT', `Cannot read the ${kind} file: ${messageOf(error)}.`);
  }
  return Buffer.concat(chunks);
}

/** Loads a file, and prints its warnings on standard error. With `ends`, its SQL is checked too. */
export async function loadFile(
  path: string,
  strict = false,
  ends?: Both<Database>,
): Promise<{ yaml: string; workflow: Workflow; warnings: Problem[] }> {
  const yaml = decodeWorkflow(await readBytes(path));
  const loaded = requireWorkflow(yaml, strict, ends && new Databases(ends).lexes);
  for (const warning of loaded.warnings)
    console.error(`rowproof: warning: ${plain(describeProblem(warning))}`);
  return { yaml, ...loaded };
}
