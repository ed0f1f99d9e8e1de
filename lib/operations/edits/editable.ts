import { createHmac, randomBytes } from 'node:crypto';
import { keyFor } from '../../store/secrets';

/** All that users can set of one thing, and nothing that the system changes by itself. */
export interface Editable {
  /** Tells it from every other editable thing. */
  key: string;
  /** The name that every transaction which writes it locks first, if that is not its key. */
  lock?: string;
  fields: object;
  /** The paths whose values are never shown. */
  secret?: RegExp;
  /** The paths whose values may quote a table's rows, and so what a mask hides. */
  quoting?: RegExp;
  /** The tables that they may quote. Left out for text, which can name any. */
  tables?: string[];
}

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

function leaves(value: unknown, path: string[]): [string, unknown][] {
  const isList = Array.isArray(value);
  if (isNested(value) && (!isList || value.some(isNested))) {
    return Object.entries(value).flatMap(([name, inner]) =>
      leaves(inner, [...path, isList ? String(Number(name) + 1) : name]),
    );
  }
  return value === undefined || value === null || (isList && value.length === 0)
    ? []
    : [[path.join('.'), value]];
}

/** Each value that is set, by a path such as `filter.clauses.1.column`. */
export function valuesOf({ fields }: Editable): Map<string, unknown> {
  return new Map(leaves(fields, []));
}

/** For `restore` and `reset-password`, which may run without the site's secret, and show no version. */
const SPARE_KEY = randomBytes(32);

/**
 * A digest of the values, so that a change counts by whichever route it came.
 * It is keyed, since those who read it may not see every value, and could otherwise test guesses.
 */
export function versionOf(thing: Editable): string {
  const values = [...valuesOf(thing)].sort(([a], [b]) => (a < b ? -1 : 1));
  return createHmac('sha256', process.env.ROWPROOF_SECRET ? keyFor('versions') : SPARE_KEY)
    .update(JSON.stringify([thing.key, values]))
    .digest('hex')
    .slice(0, 20);
}
