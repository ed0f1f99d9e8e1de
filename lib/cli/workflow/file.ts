import { createReadStream } from 'node:fs';
import { messageOf, RowproofError } from '../../core/errors';
import { decodeWorkflow } from '../../core/workflow/language/decode';
import { MAX_FILE_BYTES } from '../../core/workflow/language/limits';
import { requireWorkflow } from '../../core/workflow/language/load';
import { describeProblem } from '../../core/workflow/language/findings';
import type { Problem, Workflow } from '../../core/workflow/workflow';
import { plain } from '../terminal';

/** Stops just past the limit, so that a huge or endless file is refused at once. */
async function readBytes(path: string): Promise<Buffer> {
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
    throw new RowproofError('INVALID_INPUT', `Cannot read the workflow file: ${messageOf(error)}.`);
  }
  return Buffer.concat(chunks);
}

/** Loads a file, and prints its warnings on standard error. */
export async function loadFile(
  path: string,
  strict = false,
): Promise<{ yaml: string; workflow: Workflow; warnings: Problem[] }> {
  const yaml = decodeWorkflow(await readBytes(path));
  const loaded = requireWorkflow(yaml, strict);
  for (const warning of loaded.warnings)
    console.error(`rowproof: warning: ${plain(describeProblem(warning))}`);
  return { yaml, ...loaded };
}
