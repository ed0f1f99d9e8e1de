/** Which differences of one table its acceptances cover. A name that is in doubt covers nothing. */
import type { Cause } from '../causes/find-causes';
import { entryOf, groupBy } from '../group-by';
import { findPair } from '../names';
import type { Difference, DifferenceType } from '../run/difference';
import { isNull } from '../values/value';
import type { Acceptance } from './entry';
import { covers, type Mark, withMarks } from './marks';
import { printIn, WHOLE_ROW } from './prints';
import { hasEveryPart, keyIdentity, typedIdentity } from './typed-key';

interface Named {
  name: string;
  target?: { name: string } | null;
}

export interface Acceptor {
  /** Adds the marks of the acceptances of rows, columns and missing columns. */
  mark(difference: Difference): Difference;
  /** Those can be applied only once all of a run's differences are known. */
  hasCauses: boolean;
  /** For a cause that is accepted, what adds its marks to one of its differences. */
  markerOf(cause: Pick<Cause, 'pattern' | 'type' | 'columns'>): Acceptor['mark'] | undefined;
}

/** A key that is repeated or NULL does not name one row. */
const LONE_ROWS: DifferenceType[] = ['MISSING_IN_TARGET', 'MISSING_IN_SOURCE', 'EXTRA_IN_TARGET'];

/** The acceptances of the row with a difference's key. */
function rowFinder(entries: Acceptance[], key: Named[]): (difference: Difference) => Acceptance[] {
  const typed = entries.flatMap((entry) => {
    const given = Object.entries(entry.key ?? {});
    const parts = new Map(given.map(([name, value]) => [findPair(name, key), String(value)]));
    const isWhole = given.length === key.length && key.every((column) => parts.has(column));
    return entry.key && isWhole ? { entry, parts: key.map((column) => parts.get(column) ?? '') } : [];
  });
  const byTypes = new Map<string, Map<string | undefined, typeof typed>>();
  return (difference) => {
    const values = typed.length > 0 ? difference.key.map(([, value]) => value) : [];
    if (!hasEveryPart(values)) return [];
    const types = values.map(({ type }) => type);
    const rows = entryOf(byTypes, types.join(), () =>
      groupBy(typed, ({ parts }) => typedIdentity(parts, types)),
    );
    return rows.get(keyIdentity(values))?.map(({ entry }) => entry) ?? [];
  };
}

function adding(difference: Difference, marks: Mark[]): Difference {
  return marks.length > 0 ? withMarks(difference, [...(difference.accepted ?? []), ...marks]) : difference;
}

/** `columns` are all of the table's, compared or not, so that no name is taken for that of a neighbour. */
export function acceptorOf(entries: Acceptance[], key: Named[], columns: Named[]): Acceptor {
  const names = new Map<string, string | undefined>();
  const resolve = (name = ''): string | undefined => {
    if (!names.has(name)) names.set(name, findPair(name, columns)?.name);
    return names.get(name);
  };
  const ofRow = rowFinder(entries, key);
  const ofCauses = entries.filter(({ cause }) => cause);
  const ofMissing = entries.filter(({ kind }) => kind === 'COLUMN_MISSING');
  const ofColumn = groupBy(
    entries.filter(({ column, key: row, cause }) => column && !row && !cause),
    ({ column }) => resolve(column),
  );

  function rowMarks(difference: Difference): Mark[] {
    const { type, columnDiffs } = difference;
    if (type !== 'ROW_MISMATCH' && !LONE_ROWS.includes(type)) return [];
    const parts = type === 'ROW_MISMATCH' ? columnDiffs.map(({ column }) => column) : [undefined];
    return ofRow(difference).flatMap((entry) =>
      parts.flatMap((column) => {
        if (entry.column && (column === undefined || resolve(entry.column) !== column)) return [];
        const seen = printIn(difference, column ?? WHOLE_ROW);
        return (entry.seen?.includes(seen) ?? true) ? { by: entry.id, column, seen } : [];
      }),
    );
  }

  function columnMarks({ type, columnDiffs }: Difference): Mark[] {
    return columnDiffs.flatMap(({ column, targetValue }) => {
      const missing = type === 'SCHEMA_MISMATCH' && isNull(targetValue) ? ofMissing : [];
      return [
        ...(ofColumn.get(column) ?? []),
        ...missing.filter(({ object }) => !object || resolve(object) === column),
      ].map(({ id }) => ({ by: id, column }));
    });
  }

  return {
    mark: (difference) => adding(difference, [...rowMarks(difference), ...columnMarks(difference)]),
    hasCauses: ofCauses.length > 0,
    markerOf({ pattern, type, columns: explained }) {
      const marks = ofCauses.flatMap(({ id: by, cause, column }): Mark[] => {
        const named = explained.filter((name) => !column || resolve(column) === name);
        if (cause !== pattern.cause || (column && named.length === 0)) return [];
        return type === 'ROW_MISMATCH' ? named.map((name) => ({ by, column: name })) : [{ by }];
      });
      const fitting = ({ columnDiffs, accepted }: Difference): Mark[] =>
        marks.filter(
          ({ column }) =>
            !covers(accepted, column) && (!column || columnDiffs.some((diff) => diff.column === column)),
        );
      return marks.length > 0 ? (difference) => adding(difference, fitting(difference)) : undefined;
    },
  };
}
