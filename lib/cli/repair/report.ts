/** What `repair` and `undo` print. The JSON has the fields of their answers over REST. */
import type { Failure } from '../../core/errors';
import { commonReasons } from '../../core/reconcile/skip-reasons';
import type { Notice } from '../../core/run/notice';
import { sumOf } from '../../core/sum-of';
import { countOf, formatCount } from '../../core/wording';
import { withFlags } from '../compare/option-flags';
import { paint, plain } from '../terminal';
import type { TableTally, Tally } from './tally';

export interface Ending {
  kind: 'preview' | 'repair' | 'undo';
  /** Besides those of the tables. */
  notices: Notice[];
  /** The tables whose rows could not all be compared. */
  uncompared: { table: string; reason: string }[];
  /** Missing tables and columns, which take DDL. */
  notRepaired: string[];
  /** The file that undoes a repair, if it left one. */
  journal?: string;
  /** An earlier undo ran to its end, so this one tried only the rows that it skipped. */
  alreadyUndone?: boolean;
  error?: Failure;
}

const written = (table: TableTally): number => table.insert + table.update + table.delete;

function countsOf(tables: TableTally[], kind: Ending['kind']): Record<string, number> {
  const total = (name: 'insert' | 'update' | 'delete' | 'resolved' | 'skipped'): number =>
    sumOf(tables, (table) => table[name]);
  const skippedCount = total('skipped');
  if (kind === 'undo')
    return { restoredCount: sumOf(tables, written), unchangedCount: total('resolved'), skippedCount };
  const [insertedCount, updatedCount, deletedCount] = [total('insert'), total('update'), total('delete')];
  return { insertedCount, updatedCount, deletedCount, resolvedCount: total('resolved'), skippedCount };
}

function worthTelling({ tables }: Tally): TableTally[] {
  return tables.filter((table) => written(table) + table.resolved + table.skipped + table.notices.length > 0);
}

export function jsonOf(tally: Tally, { kind, notices, ...rest }: Ending): string {
  const tables = worthTelling(tally);
  const answer = {
    ...(kind !== 'undo' && { dryRun: kind === 'preview', sql: tally.sql }),
    ...countsOf(tables, kind),
    tables: tables.map((one) => ({
      table: one.table,
      targetTable: one.targetTable,
      ...countsOf([one], kind),
      notices: one.notices,
    })),
    skipped: tables.flatMap(({ table, listed }) =>
      listed.map(({ key = [], reason }) => ({
        table,
        keyJson: JSON.stringify(Object.fromEntries(key)),
        reason,
      })),
    ),
    notices: [...tables.flatMap((table) => table.notices), ...notices],
    ...rest,
  };
  return `${JSON.stringify(answer)}\n`;
}

const WORDS: Record<string, [done: string, planned?: string]> = {
  insertedCount: ['inserted', 'to insert'],
  updatedCount: ['updated', 'to update'],
  deletedCount: ['deleted', 'to delete'],
  restoredCount: ['restored'],
  resolvedCount: ['no longer different'],
  unchangedCount: ['already as before'],
  skippedCount: ['skipped', 'to skip'],
};

function inWords(tables: TableTally[], kind: Ending['kind']): string {
  const parts = Object.entries(countsOf(tables, kind)).flatMap(([name, count]) => {
    const [done, planned = done] = WORDS[name] ?? [];
    return count > 0 ? [`${formatCount(count)} ${kind === 'preview' ? planned : done}`] : [];
  });
  return parts.join(', ') || `no row ${kind === 'preview' ? 'to write' : 'written'}`;
}

const said = (message: string): string => plain(withFlags(message));

function linesOf(one: TableTally, kind: Ending['kind']): string[] {
  const skipped = one.listed.map(({ id, reason }) => ({ differenceId: id, reason }));
  const reasons = commonReasons({ skipped, skippedCount: one.skipped }).map(([reason, count]) => {
    const key = one.listed.find((row) => row.reason === reason)?.key ?? [];
    const example = key
      .map(([column, value]) => `${column} ${'value' in value ? value.value : 'NULL'}`)
      .join(', ');
    const which = example && `${count > 1 ? ', such as' : ','} ${plain(example.slice(0, 80))}`;
    return `${paint('yellow', `${countOf(count, 'row')}${which}:`)} ${said(reason)}`;
  });
  const notes = [...reasons, ...one.notices.map(({ detail }) => said(detail))];
  return [
    `${paint('bold', plain(one.targetTable))}: ${inWords([one], kind)}`,
    ...notes.map((note) => `    ${note}`),
  ];
}

export function textOf(
  tally: Tally,
  { kind, notices, uncompared, notRepaired, journal, alreadyUndone, error }: Ending,
): string {
  const tables = worthTelling(tally);
  const lines = [
    ...tables.flatMap((table) => linesOf(table, kind)),
    ...uncompared.map(
      ({ table, reason }) => `${paint('bold', plain(table))}: not fully compared. ${said(reason)}`,
    ),
    ...notRepaired.map((detail) => `Not repaired: ${said(detail)}`),
    ...notices.map(({ detail }) => said(detail)),
    ...(alreadyUndone
      ? ['This journal has been undone before. Only rows that were skipped then were tried.']
      : []),
  ];
  if (error && lines.length === 0 && !journal) return '';
  const total = `${error ? 'Before it stopped' : 'In all'}: ${inWords(tables, kind)}.`;
  const next =
    kind === 'preview'
      ? `Nothing was written.${tables.length > 0 && !error ? ' To repair, add --apply --journal FILE.' : ''}`
      : journal && `To put the rows back: rowproof undo ${plain(journal)} TARGET`;
  return `${[...lines, ...(lines.length > 0 ? [''] : []), total, ...(next ? [next] : [])].join('\n')}\n`;
}
