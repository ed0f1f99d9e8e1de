import { z } from 'zod';
import { describeLocation } from '../../connectors/url';
import type { Role } from '../../core/access/roles';
import { withholdMessage } from '../../core/access/withheld-message';
import { at } from '../../core/at';
import {
  MOST_SKIPPED,
  reconciliationSchema,
  type ReconciliationView,
  undoSchema,
  type UndoView,
} from '../../core/reconcile/request';
import type { Notice } from '../../core/run/notice';
import { sumOf } from '../../core/sum-of';
import { valueSchema } from '../../core/values/value';
import { countOf } from '../../core/wording';
import { type Reconciliation, store } from '../../store/client';
import { documentIn } from '../../store/documents';
import { withheldFrom } from '../access/withheld';
import { type Masking, maskingUnder } from '../runs/masking';
import { viewOf } from '../view';
import { type Group, groupsIn, isAlone } from './group';
import { countsBy, type JobCounts } from './progress';
import { frozenJobOf, resultOf } from './reconciliation';

const MOST_STATEMENTS = 1000;

/** That of a job is the first of these that any of its tables has. */
const STATUSES = ['RUNNING', 'PENDING', 'FAILED', 'CANCELLED', 'COMPLETED'];

/** One for each part. It refuses a role that may not read one of the tables. */
export async function maskingsOf({ parts }: Group, role: Role): Promise<Masking[]> {
  const withheld = await withheldFrom(role);
  return parts
    .map((part) => frozenJobOf(part))
    .map((frozen) => maskingUnder(withheld, frozen, frozen.layout));
}

interface Table extends JobCounts {
  row: Reconciliation;
  masking: Masking;
  table: string;
  targetTable: string;
  place: number;
  notices: Notice[];
  sql: string[];
}

/** In the order in which they were written. */
async function tablesOf(group: Group, role: Role): Promise<Table[]> {
  const maskings = await maskingsOf(group, role);
  const counts = await countsBy(
    store(),
    group.parts.map(({ id }) => id),
  );
  const tables = group.parts.map((row, index): Table => {
    const masking = at(maskings, index);
    const { spec, layout } = frozenJobOf(row);
    const { notices = [], sql = [], place = 0 } = resultOf(row) ?? {};
    return {
      ...counts(row.id),
      row,
      masking,
      table: spec.sourceTable,
      targetTable: layout.tables.target.name,
      place,
      notices: notices.map((notice) =>
        masking.active && notice.code.startsWith('SEQUENCE')
          ? { ...notice, detail: notice.detail.replace(/\b\d+\b/g, '…') }
          : { ...notice, detail: masking.message(notice.detail) },
      ),
      sql:
        masking.active && sql.length > 0
          ? ['-- The statements are withheld, because they may hold masked values.']
          : sql,
    };
  });
  return tables.sort((a, b) => a.place - b.place || a.table.localeCompare(b.table));
}

type Shared = Reconciliation & Pick<UndoView, 'selectedCount' | 'skippedCount' | 'notices'>;

function sharedOf(id: string, tables: Table[]): Shared {
  const rank = ({ row }: Table): number => STATUSES.indexOf(row.status);
  const { row } = tables.reduce((worst, table) => (rank(table) < rank(worst) ? table : worst));
  // A table whose last commit is in doubt adds that to the job's error.
  const messages = tables.map((one) => (one.row.status === row.status && one.row.errorMessage) || '');
  const message = messages.reduce((longest, one) => (one.length > longest.length ? one : longest));
  // The error may be about any of the job's tables, of which these may not be all.
  const isPart = id === row.id && id !== row.groupId;
  const withheld = isPart || tables.some(({ masking }) => masking.active);
  return {
    ...row,
    id,
    selectedCount: sumOf(tables, (table) => table.row.selected),
    skippedCount: sumOf(tables, ({ skipped }) => skipped),
    notices: tables.flatMap(({ notices }) => notices),
    errorMessage: (message && withheld ? withholdMessage(message) : message) || null,
    endedAt: row.endedAt && new Date(Math.max(...tables.map((table) => Number(table.row.endedAt)))),
  };
}

const keyOf = documentIn('ReconciledRow', 'key', z.array(z.tuple([z.string(), valueSchema])).nullable());

async function skippedOf(group: Group, tables: Table[]): Promise<UndoView['skipped']> {
  if (tables.some(({ row }) => !row.endedAt)) return [];
  const byId = new Map(tables.map((table) => [table.row.id, table]));
  const rows = await store().reconciledRow.findMany({
    where: { reconciliationId: { in: [...byId.keys()] }, result: 'skipped' },
    orderBy: { differenceId: 'asc' },
    take: MOST_SKIPPED,
  });
  return rows.map(({ reconciliationId, differenceId, reason, key }) => {
    const { masking, targetTable } = byId.get(reconciliationId) as Table;
    return {
      differenceId,
      keyJson: JSON.stringify(Object.fromEntries(masking.key(keyOf({ key }) ?? []))),
      reason: masking.message(reason ?? ''),
      ...(!isAlone(group) && { table: targetTable }),
    };
  });
}

const written = ({ inserted, updated, deleted }: JobCounts): number => inserted + updated + deleted;

export async function toUndoView(
  group: Group,
  reconciliationId: string,
  role: Role,
  listed = true,
): Promise<UndoView> {
  const tables = await tablesOf(group, role);
  return viewOf(undoSchema, {
    ...sharedOf(group.id, tables),
    reconciliationId,
    restoredCount: sumOf(tables, written),
    unchangedCount: sumOf(tables, ({ resolved }) => resolved),
    skipped: listed ? await skippedOf(group, tables) : [],
  });
}

/** Newest first. */
async function undosOf(group: Group, role: Role): Promise<UndoView[]> {
  const rows = await store().reconciliation.findMany({
    where: { undoesId: { in: group.parts.map(({ id }) => id) } },
    orderBy: { startedAt: 'desc' },
  });
  // An undo of one table is listed with that table, and does not stand for its whole suite.
  const undos = isAlone(group)
    ? rows.map((row) => ({ id: row.id, parts: [row] }))
    : groupsIn(rows).filter((undo) => !isAlone(undo));
  return Promise.all(undos.map((undo, index) => toUndoView(undo, group.id, role, index === 0)));
}

export async function toReconciliationView(group: Group, role: Role): Promise<ReconciliationView> {
  const { id, parts } = group;
  const tables = await tablesOf(group, role);
  const shared = sharedOf(id, tables);
  const undos = await undosOf(group, role);
  // A batch that is in doubt is in no count, but may have landed.
  const wrote =
    sumOf(tables, written) > 0 ||
    (await store().writeBatch.count({ where: { reconciliationId: { in: parts.map((part) => part.id) } } })) >
      0;
  const [latest] = undos;
  const unfinished =
    !latest || (latest.endedAt !== null && (latest.status !== 'COMPLETED' || latest.skippedCount > 0));
  const expired = parts.some(({ imagesExpired }) => imagesExpired);
  const { ends, leftOut } = frozenJobOf(shared);
  if (leftOut && !isAlone(group)) {
    const detail = `${countOf(leftOut, 'table was', 'tables were')} left out, because no completed run lists differences that can be written.`;
    shared.notices.push({ code: 'TABLES_LEFT_OUT', detail });
  }
  return viewOf(reconciliationSchema, {
    ...shared,
    reconciliationId: id,
    jobId: isAlone(group) ? shared.runId : null,
    targetTable: parts.length > 1 ? countOf(parts.length, 'table') : at(tables, 0).targetTable,
    targetName: ends.target.name,
    targetAddress: describeLocation(ends.target.location),
    insertedCount: sumOf(tables, ({ inserted }) => inserted),
    updatedCount: sumOf(tables, ({ updated }) => updated),
    deletedCount: sumOf(tables, ({ deleted }) => deleted),
    resolvedCount: sumOf(tables, ({ resolved }) => resolved),
    tables: tables
      .filter(({ row, notices }) => row.selected > 0 || notices.length > 0)
      .map((table) => ({
        table: table.table,
        targetTable: table.targetTable,
        insertedCount: table.inserted,
        updatedCount: table.updated,
        deletedCount: table.deleted,
        resolvedCount: table.resolved,
        skippedCount: table.skipped,
        notices: table.notices,
      })),
    skipped: (await skippedOf(group, tables)).map(({ differenceId, reason, table }) => ({
      differenceId,
      reason,
      ...(table && { table }),
    })),
    sql: tables.flatMap(({ sql }) => sql).slice(0, MOST_STATEMENTS),
    undoable: !shared.dryRun && shared.endedAt !== null && wrote && unfinished && !expired,
    beforeImagesExpired: wrote && expired,
    undos,
  });
}
