import { z } from 'zod';
import type { Role } from '../../core/access/roles';
import { differenceStates, differenceTypes } from '../../core/run/difference';
import { filterSchema } from '../../core/run/difference-filter';
import { toDifferenceView } from '../../core/run/difference-view';
import { differenceViewSchema } from '../../core/run/summary';
import { membersOf, readGroups } from '../../store/differences/groups';
import { differenceIn } from '../../store/differences/lines';
import {
  countDifferences,
  type DifferenceRow,
  keptCount,
  PAGE_BYTES,
  pageOfDifferences,
} from '../../store/differences/read';
import { paging } from '../inputs';
import { defineOperation } from '../operation';
import { filterOf } from './filter';
import { searchedColumns } from './key-search';
import { byJobId } from './read';
import { openResult, type Result } from './result';

export const stateSchema = z.enum([...differenceStates, 'ALL']).default('OPEN');

const input = byJobId.extend({
  type: z.enum(differenceTypes).optional(),
  state: stateSchema,
  ...filterSchema.shape,
  after: z
    .string()
    .regex(/^\d{1,10}\.\d{1,9}$/, 'must be the "next" of an earlier page')
    .optional()
    .describe('The `next` of the page before, which is quicker than an offset'),
  ...paging,
});

export type Listing = Pick<z.output<typeof input>, 'jobId' | 'state'>;

interface Listed<Item> {
  items: Item[];
  total: number;
  next: string | null;
  differencesExpired?: true;
}

/** The first sections are below 0, and a minus sign would need escaping in some query strings. */
const CURSOR_SHIFT = 2;
const LAST_SECTION = 2 ** 31 - 1;

/** Enough for as many ordinary rows as were asked for. */
function bytesFor(limit: number): number {
  return Math.min(8 * PAGE_BYTES, Math.max(PAGE_BYTES, limit * 2048));
}

function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Listed<Item>> {
  const next = z
    .string()
    .nullable()
    .describe('Null on the last page. A page may end before `limit`, where its rows are wide');
  const differencesExpired = z
    .literal(true)
    .optional()
    .describe('The run had differences, and keeps them no more');
  return z.object({ items: z.array(item), total: z.number(), next, differencesExpired });
}

async function list<Item>(
  { jobId, type, state, after, limit, offset, ...narrowing }: z.output<typeof input>,
  role: Role,
  bytes: number,
  show: (rows: DifferenceRow[], result: Result) => Promise<Item[]> | Item[],
): Promise<Listed<Item>> {
  const result = await openResult(jobId, role);
  if (!result) return { items: [], total: 0, next: null };
  if (result.run.emptied) return { items: [], total: 0, next: null, differencesExpired: true };
  const filter = {
    ...(await filterOf(result, narrowing)),
    types: type && [type],
    state: state === 'ALL' ? undefined : state,
  };
  const [section = 0, number] = after?.split('.').map(Number) ?? [];
  const from =
    number === undefined ? undefined : { section: Math.min(section - CURSOR_SHIFT, LAST_SECTION), number };
  const { rows, next } = await pageOfDifferences(filter, { limit, offset, after: from, bytes });
  // Two roles may mean different rows by one cause, and a new policy by one search.
  const name = JSON.stringify([role, type, state, narrowing, narrowing.key && searchedColumns(result)]);
  const isWhole = !from && offset === 0 && !next;
  return {
    items: await show(rows, result),
    total: isWhole ? rows.length : await keptCount(result.run, name, () => countDifferences(filter)),
    next: next ? `${next.section + CURSOR_SHIFT}.${next.number}` : null,
  };
}

export const listDifferences = defineOperation({
  name: 'listDifferences',
  summary: "Read a page of a run's differences, in key order",
  permission: 'view',
  input,
  output: listOf(differenceViewSchema),
  run: (request, { caller }) =>
    list(request, caller.role, bytesFor(request.limit), async (rows, { run, masking }) => {
      const uncounted = { ...run, changedAt: null };
      const marks = await readGroups(uncounted, 'recurrence');
      // With one mark, every difference has it.
      const members =
        marks.length > 1
          ? await membersOf(
              uncounted,
              marks.map(({ index }) => index),
            )
          : undefined;
      return rows.map(({ id, number, state, line, skipReason }) =>
        toDifferenceView(id, masking.difference(differenceIn(line)), {
          state,
          skipReason: state === 'OPEN' && skipReason ? masking.message(skipReason) : null,
          recurrence: marks.find(({ index }) => members?.get(index)?.has(number) ?? true)?.recurrence ?? null,
        }),
      );
    }),
});

export const listDifferenceIds = defineOperation({
  name: 'listDifferenceIds',
  summary: 'List only the ids of the differences that meet a filter, to reconcile just those',
  permission: 'view',
  input,
  output: listOf(differenceViewSchema.pick({ id: true, differenceType: true })),
  run: (request, { caller }) =>
    list(request, caller.role, 0, (rows) => rows.map(({ id, type }) => ({ id, differenceType: type }))),
});
