import { isDeepStrictEqual } from 'node:util';
import { secretsOf } from '../../core/access/literals';
import { restrictableRoles } from '../../core/access/policy';
import type { Change } from '../../core/audit';
import type { Transaction } from '../../store/client';
import { withheldIn } from '../access/withheld';
import { type Editable, valuesOf } from '../edits/editable';
import { holdsIds, namesOf } from './names';

const LONGEST_VALUE = 300;
const LEAD_IN = 60;

/** Whether any role is kept from anything in the tables that a thing may quote. */
async function quotesWithheld(client: Transaction, before: Editable, after: Editable): Promise<boolean> {
  const restrictions = (await withheldIn(client, restrictableRoles)).anywhere();
  if (!before.tables || !after.tables) return restrictions !== null;
  return [...before.tables, ...after.tables]
    .map((table) => secretsOf(restrictions, table))
    .some(({ denied, columns }) => denied || columns.length > 0);
}

/** Long texts are cut to where they begin to differ. */
function clipped(texts: (string | null)[]): (string | null)[] {
  if (texts.every((text) => (text?.length ?? 0) <= LONGEST_VALUE)) return texts;
  const [from, to] = texts;
  let same = 0;
  while (from && to && same < from.length && from[same] === to[same]) same++;
  const start = Math.max(0, same - LEAD_IN);
  const end = start + LONGEST_VALUE;
  return texts.map(
    (text) => text && `${start > 0 ? '…' : ''}${text.slice(start, end)}${text.length > end ? '…' : ''}`,
  );
}

/** The fields that differ between two states of a thing, with names in place of ids. */
export async function changesOf(client: Transaction, before: Editable, after: Editable): Promise<Change[]> {
  const states = [valuesOf(before), valuesOf(after)];
  const both = (field: string): unknown[] => states.map((values) => values.get(field));
  const fields = [...new Set(states.flatMap((values) => [...values.keys()]))].filter((field) => {
    const [from, to] = both(field);
    return !isDeepStrictEqual(from, to);
  });
  const quotes = (field: string): boolean => after.quoting?.test(field) ?? false;
  const masked = fields.some(quotes) && (await quotesWithheld(client, before, after));
  // What lies under a column's name is the user's own, however that name ends.
  const refers = (field: string): boolean => holdsIds(field) && !/^\w+\.\D/.test(field);
  const ids = fields.filter(refers).flatMap((field) => both(field).flat().filter(Boolean).map(String));
  const names = await namesOf(client, ids);

  return fields.map((field) => {
    if (after.secret?.test(field) || (masked && quotes(field))) return { field };
    const word = (item: unknown): string =>
      refers(field) ? (names.get(String(item)) ?? '(deleted)') : String(item);
    const texts = both(field).map((value) =>
      value === undefined ? null : [value].flat().map(word).join(', '),
    );
    const [from, to] = clipped(texts);
    return { field, from, to };
  });
}
