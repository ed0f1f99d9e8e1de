import { countOf } from '../../wording';
import type { Problem } from '../workflow';
import { MAX_PROBLEMS } from './limits';

/** Collects errors and warnings by their offset in the text. */
export interface Findings {
  error: (offset: number, message: string) => void;
  warn: (offset: number, message: string) => void;
  hasErrors(): boolean;
  list(): { errors: Problem[]; warnings: Problem[] };
}

export function placeOf(text: string, offset: number): Omit<Problem, 'message'> {
  let [line, start] = [1, 0];
  for (let end = text.indexOf('\n'); end !== -1 && end < offset; end = text.indexOf('\n', start)) {
    line++;
    start = end + 1;
  }
  return { line, column: offset - start + 1 };
}

export function describeProblem({ line, column, message }: Problem): string {
  return `Line ${line}, column ${column}: ${message}`;
}

const PROBLEMS_IN_A_MESSAGE = 10;

export function describeProblems(problems: Problem[]): string {
  const lines = problems.slice(0, PROBLEMS_IN_A_MESSAGE).map(describeProblem);
  if (problems.length > lines.length)
    lines.push(`And ${countOf(problems.length - lines.length, 'more problem')}.`);
  return lines.join('\n');
}

/** Quotes a piece of the file, which may be of any length. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

export function collectFindings(text: string): Findings {
  type Found = Map<string, { offset: number; message: string }>;
  const [errors, warnings]: [Found, Found] = [new Map(), new Map()];
  // An anchor or a default is met once for each use, and reported once.
  const addTo = (found: Found) => (offset: number, message: string) => {
    if (found.size < MAX_PROBLEMS) found.set(`${offset} ${message}`, { offset, message });
  };
  const inOrder = (found: Found): Problem[] =>
    [...found.values()]
      .sort((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => ({ ...placeOf(text, offset), message }));
  return {
    error: addTo(errors),
    warn: addTo(warnings),
    hasErrors: () => errors.size > 0,
    list: () => ({ errors: inOrder(errors), warnings: inOrder(warnings) }),
  };
}
