import { RowproofError } from '../../errors';
import type { Both } from '../../side';
import type { Lexis } from '../../sql/tokens';
import type { Problem, Workflow } from '../workflow';
import { collectFindings, describeProblems } from './findings';
import { FILE_TOO_LARGE, MAX_FILE_BYTES } from './limits';
import { readFile } from './read';
import { resolveWorkflow } from './resolve';
import { parseYaml, plainLines } from './syntax';
import { toTree } from './tree';

export interface Loaded {
  /** Null when there are errors. */
  workflow: Workflow | null;
  errors: Problem[];
  warnings: Problem[];
}

const WORDS = { holds: 'one workflow', needs: 'A workflow needs "tables", "views" or "objects".' };

function isTooLarge(yaml: string): boolean {
  return yaml.length > MAX_FILE_BYTES || new TextEncoder().encode(yaml).length > MAX_FILE_BYTES;
}

/** Reads a workflow file's text. With `strict`, every warning is an error. With the sides' `lexes`, its SQL is checked too. */
export function loadWorkflow(yaml: string, strict = false, lexes?: Both<Lexis>): Loaded {
  if (isTooLarge(yaml))
    return { workflow: null, errors: [{ line: 1, column: 1, message: FILE_TOO_LARGE }], warnings: [] };
  const text = plainLines(yaml);
  const collected = collectFindings(text);
  const findings = strict ? { ...collected, warn: collected.error } : collected;

  const root = parseYaml(text, findings, WORDS);
  const tree = root && toTree(root, findings);
  const file = tree && !findings.hasErrors() ? readFile(tree, findings) : undefined;
  const workflow = tree && file && resolveWorkflow(file, tree, findings, lexes);
  return { workflow: workflow && !findings.hasErrors() ? workflow : null, ...findings.list() };
}

/** Like `loadWorkflow`, but throws an error that gives the line, column and cause of each fault. */
export function requireWorkflow(
  yaml: string,
  strict = false,
  lexes?: Both<Lexis>,
): { workflow: Workflow; warnings: Problem[] } {
  if (isTooLarge(yaml)) throw new RowproofError('TOO_LARGE', FILE_TOO_LARGE);
  const { workflow, errors, warnings } = loadWorkflow(yaml, strict, lexes);
  if (workflow) return { workflow, warnings };
  // A misspelt key is often why another is missing, so the warnings follow the errors.
  throw new RowproofError('INVALID_INPUT', describeProblems([...errors, ...warnings]));
}
