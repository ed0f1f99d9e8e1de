/** Finds how far a write reaches, through any views, and which parts of that the account cannot check. */
import { isRowproofError } from '../../core/errors';
import type { BlindSpot, Reach } from '../../core/reconcile/reach';
import { type Reference, sameTable, type TableEntry, type TableShape } from '../../core/table';
import type { Catalog } from './link';

export interface Surveyor {
  catalog: Catalog;
  findTable(name: string): Promise<TableEntry>;
  /** Fails unless the account sees these columns in every referring row. */
  readReferring(reference: Reference): Promise<unknown>;
}

const REFUSALS = ['QUERY_FAILED', 'TABLE_NOT_FOUND', 'ROWS_HIDDEN'];

/** Undefined when the database answers that it will not. */
export function unlessRefused<T>(asked: Promise<T>): Promise<T | undefined> {
  return asked.catch((error: unknown) => {
    if (isRowproofError(error) && REFUSALS.includes(error.code)) return undefined;
    throw error;
  });
}

const namesOf = ({ columns }: TableShape): string[] => columns.map(({ name }) => name);

/** Keeps the references that can be checked row by row. The others still order the fixes. */
function divide(references: Reference[], unchecked: Reference[], blindSpots: BlindSpot[]): Reach {
  const acting = unchecked.filter(({ cascades, firedBy }) => cascades || firedBy.length > 0);
  return {
    references: references.map((one) =>
      unchecked.includes(one) ? { ...one, cascades: false, firedBy: [] } : one,
    ),
    blindSpots: [
      ...acting.map(({ from, cascades, firedBy, only }) => ({
        risk: `cascade to rows of "${from.name}" that this account cannot check`,
        cascades,
        firedBy,
        only,
      })),
      ...blindSpots,
    ],
  };
}

async function ofTable(surveyor: Surveyor, table: TableShape): Promise<Reach> {
  const { catalog } = surveyor;
  const names = namesOf(table);
  // Any column may be one that a generated column is computed from.
  const widened = <Rule extends { firedBy: string[] }>(rule: Rule): Rule =>
    rule.firedBy.some((name) => table.columns.find((column) => column.name === name)?.generated ?? true)
      ? { ...rule, firedBy: names }
      : rule;
  const references = (await catalog.references(table)).map(widened);
  const unchecked: Reference[] = [];
  for (const reference of references.filter(({ cascades, firedBy }) => cascades || firedBy.length > 0)) {
    const isShown = reference.referencedColumns.every((name) => names.includes(name));
    if (!isShown || !(await unlessRefused(surveyor.readReferring(reference)))) unchecked.push(reference);
  }
  return divide(references, unchecked, ((await catalog.blindSpots?.(table, references)) ?? []).map(widened));
}

async function baseOf(surveyor: Surveyor, from: string[]): Promise<TableShape | undefined> {
  const entry = await surveyor.findTable(from.join('.'));
  if (entry.name !== from.at(-1) || (await surveyor.catalog.hiddenColumns?.(entry))?.length === 0)
    return undefined;
  return surveyor.catalog.describeTable(entry);
}

async function ofView(surveyor: Surveyor, view: TableShape): Promise<Reach> {
  const { catalog } = surveyor;
  const partial: BlindSpot = {
    risk: `lose what the view "${view.label}" does not show`,
    cascades: true,
    firedBy: [],
    ownRow: true,
  };
  const projection = await catalog.projectionOf?.(view);
  const base = projection && (await unlessRefused(baseOf(surveyor, projection.from)));
  if (!projection || !base) {
    const risk = `cascade from a table beneath the view "${view.label}"`;
    const unknown = [{ risk, cascades: true, firedBy: namesOf(view) }];
    return {
      references: [],
      blindSpots: [partial, ...((await catalog.blindSpotsBeneath?.(view)) ?? unknown)],
    };
  }

  const shownAs = (name: string): string[] =>
    namesOf(view).filter((_, place) => projection.columns[place] === name);
  // A condition is on the table's rows, which the view does not give.
  const lifted = <Rule extends { firedBy: string[] }>(rule: Rule): Rule => ({
    ...rule,
    firedBy: rule.firedBy.flatMap(shownAs),
    only: undefined,
  });
  const beneath = await reachOf(surveyor, base);
  const references = beneath.references.map((reference) => ({
    ...lifted(reference),
    referencedColumns: reference.referencedColumns.flatMap((name) => shownAs(name).slice(0, 1)),
  }));
  const unchecked = references.filter(
    ({ from, columns, referencedColumns }) =>
      sameTable(from, base) || referencedColumns.length < columns.length,
  );
  // Undo inserts through the view, which must therefore take each stored value and no other.
  const stored = base.columns.filter(({ generated }) => !generated);
  const isWhole =
    stored.length === view.columns.length &&
    stored.every(({ name, insertOnly }) => !insertOnly && shownAs(name).length === 1);
  return divide(references, unchecked, [...(isWhole ? [] : [partial]), ...beneath.blindSpots.map(lifted)]);
}

export function reachOf(surveyor: Surveyor, table: TableShape): Promise<Reach> {
  return table.isView ? ofView(surveyor, table) : ofTable(surveyor, table);
}
