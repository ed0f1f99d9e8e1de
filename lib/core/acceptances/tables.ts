import { findTable } from '../names';
import type { TableEntry } from '../table';
import type { Acceptance } from './entry';

/** For where only a table's label is known. */
export function tableLabelled(label: string): TableEntry {
  const dot = label.indexOf('.');
  return { label, schema: label.slice(0, Math.max(dot, 0)), name: label.slice(dot + 1), isView: false };
}

/** Whether an entry bears on rows, or on a run's schema differences. */
export function bearsOnRuns({ kind }: Pick<Acceptance, 'kind'>): boolean {
  return !kind || kind === 'COLUMN_MISSING' || kind === 'TABLE_MISSING';
}

/** The entries that may be about a table with one of these names, if no other table has a better claim. */
export function possiblyAbout<T extends Pick<Acceptance, 'kind' | 'table'>>(
  entries: T[],
  labels: string[],
): T[] {
  const own = labels.flatMap((label) => [label, tableLabelled(label).name]).map(tableLabelled);
  const fits = (name: string): boolean => own.some((table) => findTable(name, [table]));
  const names = new Set(entries.flatMap(({ table }) => table ?? []));
  const fitting = new Set([...names].filter((name) => fits(name) || fits(tableLabelled(name).name)));
  return entries.filter((entry) => bearsOnRuns(entry) && (!entry.table || fitting.has(entry.table)));
}

/**
 * Whether a name means one of a pair of tables, given with the tables of its side. The source's names come first,
 * and a name that two tables could claim means neither.
 */
export function meansTable(name: string, sides: { label: string; among: readonly TableEntry[] }[]): boolean {
  for (const { label, among } of sides) {
    const found = findTable(name, among);
    if (found || among.some((table) => findTable(name, [table]))) return found?.label === label;
  }
  return false;
}
