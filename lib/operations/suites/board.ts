import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { boardSchema, findingsPageSchema, tableStates } from '../../core/signoff/board';
import { changesSince } from '../../core/signoff/changes';
import { matrixOf, totalsOf } from '../../core/signoff/matrix';
import { store } from '../../store/client';
import { byId, flagSchema, paging } from '../inputs';
import { defineOperation } from '../operation';
import { suiteMasking } from './masking';
import { briefOfSignoff } from './read';
import { judgeSignoff } from './signoff';
import { findSignoff, frozenSignoffOf, type SuiteRow, WITHOUT_SURVEY } from './suite';

const MOST_CONSULTED = 20;

/** The last one before it that came to its end, of the same scope. */
async function predecessorOf(suite: SuiteRow): Promise<SuiteRow | undefined> {
  const { pipelineId, startedAt } = suite;
  const earlier = await store().suite.findMany({
    where: { pipelineId, signoff: { not: null }, status: 'COMPLETED', startedAt: { lt: startedAt } },
    omit: WITHOUT_SURVEY,
    orderBy: { startedAt: 'desc' },
    take: MOST_CONSULTED,
  });
  const { scope } = frozenSignoffOf(suite);
  return earlier.find((one) => isDeepStrictEqual(frozenSignoffOf(one).scope, scope));
}

export const listSignoffTables = defineOperation({
  name: 'listSignoffTables',
  summary:
    "Read a sign-off's verdict and totals, with a page of its tables: what blocks the cut-over comes first",
  permission: 'view',
  input: byId.extend({
    state: z.enum(tableStates).optional(),
    changed: flagSchema.describe('Only those that stood otherwise in the sign-off before'),
    search: z.string().default('').describe("Part of the table's name, on either side"),
    ...paging,
  }),
  output: boardSchema,
  async run({ id, state, changed, search, limit, offset }, { caller }) {
    const suite = await findSignoff(id);
    const signoff = await judgeSignoff(suite);
    const masking = await suiteMasking(signoff, caller.role);
    const all = matrixOf(signoff);
    const before = suite.status === 'COMPLETED' ? await predecessorOf(suite) : undefined;
    const since = before && changesSince(await judgeSignoff(before), signoff, all);
    const sought = search.trim().toLowerCase();
    const lines = (since?.lines ?? all).filter(
      (line) =>
        line.state === (state ?? line.state) &&
        (!changed || line.was !== null) &&
        [line.table, line.targetTable].some((name) => (name ?? '').toLowerCase().includes(sought)),
    );
    const later = {
      pipelineId: suite.pipelineId,
      signoff: { not: null },
      startedAt: { gt: suite.startedAt },
    };
    return {
      ...briefOfSignoff(suite, signoff, masking),
      profile: signoff.frozen.options.comparisonProfile,
      latest: (await store().suite.count({ where: later })) === 0,
      totals: totalsOf(signoff, all),
      changes: before && since ? { sinceId: before.id, ...since.changes } : null,
      items: lines.slice(offset, offset + limit).map(({ differences: _, rows, ...line }) => ({
        ...line,
        rows: rows && { ...rows, text: masking.message(rows.text) },
      })),
      total: lines.length,
    };
  },
});

const SEVERITY_ORDER = ['FAIL', 'ACCEPTED', 'NOTE'];

export const listSignoffFindings = defineOperation({
  name: 'listSignoffFindings',
  summary:
    "List a sign-off's findings, those that block the cut-over first, with the statements that mend them",
  permission: 'view',
  input: byId.extend({
    table: z.string().optional().describe('Only those of this table'),
    noTable: flagSchema.describe('Only those of no table, such as views and routines'),
    ...paging,
  }),
  output: findingsPageSchema,
  async run({ id, table, noTable, limit, offset }, { caller }) {
    const signoff = await judgeSignoff(await findSignoff(id));
    const masking = await suiteMasking(signoff, caller.role);
    const isSought = (one: { table: string | null }): boolean =>
      one.table === (noTable ? null : (table ?? one.table));
    const findings = signoff.findings.filter(isSought).map(masking.finding);
    const sorted = findings.toSorted(
      (a, b) => SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity),
    );
    return {
      items: sorted.slice(offset, offset + limit),
      total: findings.length,
      unchecked: signoff.unchecked
        .filter(isSought)
        .map((one) => ({ ...one, detail: masking.message(one.detail) })),
      statements: [
        ...new Set(findings.flatMap(({ severity, fixSql }) => (severity === 'FAIL' && fixSql) || [])),
      ],
    };
  },
});
