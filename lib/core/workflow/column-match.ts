import { RE2JS } from 're2js';
import { findByName } from '../names';
import type { ColumnMatch } from './workflow';

/** Matching takes linear time, so no pattern can stall a worker. Throws on a pattern that is not valid. */
export function compilePattern(pattern: string, isCaseSensitive: boolean): RE2JS {
  return RE2JS.compile(pattern, isCaseSensitive ? 0 : RE2JS.CASE_INSENSITIVE);
}

/**
 * Which of a table's column names a rule speaks of. Unless case matters, a name
 * that no column has in any case may still find one column by ignoring underscores.
 */
export function matchingColumns(
  match: ColumnMatch,
  names: readonly string[],
  isCaseSensitive: boolean,
): string[] {
  if ('pattern' in match) {
    const pattern = compilePattern(match.pattern, isCaseSensitive);
    return names.filter((name) => pattern.matcher(name).find());
  }
  if (isCaseSensitive) return names.filter((name) => name === match.column);
  const inAnyCase = names.filter((name) => name.toLowerCase() === match.column.toLowerCase());
  if (inAnyCase.length > 0) return inAnyCase;
  const loose = findByName(match.column, names, (name) => name);
  return loose === undefined ? [] : [loose];
}
