import { at } from '../../core/at';
import { compareRow, describeDifference } from '../../core/compare/compare-row';
import { RowproofError } from '../../core/errors';
import { findByName } from '../../core/names';
import { encodeKey, keyOf } from '../../core/plan/keys';
import type { Plan, TableRead } from '../../core/plan/plan';
import { planComparison } from '../../core/plan/plan-comparison';
import { decideFix, type Fix, type FixKind } from '../../core/reconcile/decide-fix';
import { MASS_DELETE_ROWS, type RepairOptions } from '../../core/reconcile/request';
import { plainUnit } from '../../core/reconcile/untangle';
import { type Difference, type DifferenceType, type Locator, whyUnfixable } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { sameTable } from '../../core/table';
import type { Row, Value } from '../../core/values/value';
import { formatCount, quoteAll } from '../../core/wording';
import { withDatabases } from '../databases';
import { type Job, prepareSides } from '../prepare';
import { inReadBatches, readKeys } from '../read-keys';
import { landFixes } from './land-fixes';
import { TargetWriter, type WriteResult } from './target-writer';

export interface Item {
  id: string;
  type: DifferenceType;
  locator?: Locator;
}

/** A target row by column name. */
export type Image = [column: string, value: Value][];

export interface PlannedWrite {
  id: string;
  kind: FixKind;
  before: Image | null;
  written: Image;
}

export type ItemResult =
  /** `remaining` is what still differs after an update of some columns only. */
  | { id: string; result: FixKind; after: Image | null; remaining?: Difference }
  | { id: string; result: 'resolved' }
  | { id: string; result: 'skipped'; reason: string };

export interface Journal {
  /** Must be durable when it resolves: the writes follow. */
  willWrite(writes: PlannedWrite[]): Promise<void>;
  settle(results: ItemResult[]): Promise<void>;
}

export interface Repair extends Job {
  /** The run's layout, which the tables must still have. */
  layout: Layout;
  options: RepairOptions;
  items: Item[];
}

type Located = Item & { locator: Locator };
type ItemFix = Fix & { item: Located };

const TYPE_ORDER: DifferenceType[] = [
  'MISSING_IN_SOURCE',
  'EXTRA_IN_TARGET',
  'ROW_MISMATCH',
  'MISSING_IN_TARGET',
];
const MOST_PREVIEW_CHARACTERS = 200_000;

/** Makes the target agree with the source on the given differences. It trusts nothing of them but their keys. */
export function reconcile(
  repair: Repair,
  journal: Journal,
  signal?: AbortSignal,
): Promise<{ notices: Notice[]; sql: string[] }> {
  return withDatabases(repair.ends, signal, async (databases) => {
    const { options } = repair;
    const readers = await databases.readBoth();
    const plan = planComparison(await prepareSides(databases, readers, repair), repair.spec, 'repair');
    refuseUnsafe(plan, repair);
    const rules = { ...options, columns: chosenColumns(plan, options.columns) };
    const read = ownRead(plan);

    const reasonOf = ({ type, locator }: Item): string | undefined => whyUnfixable(type, !locator);
    const items = repair.items
      .filter((item): item is Located => !reasonOf(item))
      .sort((a, b) => TYPE_ORDER.indexOf(a.type) - TYPE_ORDER.indexOf(b.type));
    // A repair also reads the columns that the run skipped, whose size only the statistics know.
    const typicalWeight =
      (plan.reads.source.table.estimatedRowBytes ?? 0) + (read.table.estimatedRowBytes ?? 0);
    const weightOf = ({ locator }: Located): number => Math.max(locator.weight, typicalWeight);

    async function decide(batch: Located[], settle = true): Promise<ItemFix[]> {
      const found = await readKeys(
        plan,
        readers,
        batch.map(({ locator }) => locator),
      );
      const fixes: ItemFix[] = [];
      const results: ItemResult[] = [];
      batch.forEach((item, index) => {
        const decision = decideFix(plan, at(found, index), rules);
        if (decision.action === 'write')
          fixes.push({
            ...decision.fix,
            before: decision.fix.before && ownRow(plan, decision.fix.before),
            item,
          });
        else
          results.push(
            decision.action === 'skip'
              ? { id: item.id, result: 'skipped', reason: decision.reason }
              : { id: item.id, result: 'resolved' },
          );
      });
      if (settle) await journal.settle(results);
      return fixes;
    }

    if (!options.allowMassDelete && items.length > MASS_DELETE_ROWS) {
      const rows = await readers.target.count(read.table);
      let deletes = 0;
      const possible = rows > MASS_DELETE_ROWS && items.length * 2 > rows;
      for (const batch of possible ? inReadBatches(items, weightOf) : [])
        deletes += (await decide(batch, false)).filter(({ kind }) => kind === 'delete').length;
      if (deletes > MASS_DELETE_ROWS && deletes * 2 > rows) {
        throw new RowproofError(
          'MASS_DELETE_REFUSED',
          `This would delete ${formatCount(deletes)} of the ${formatCount(rows)} rows in the target table "${read.table.label}", so nothing was written. Check that the source is complete; to go ahead, set allowMassDelete.`,
        );
      }
    }
    await journal.settle(
      repair.items.flatMap((item) =>
        [reasonOf(item)]
          .filter((reason) => reason !== undefined)
          .map((reason) => ({ id: item.id, result: 'skipped', reason })),
      ),
    );

    const references = await readers.target.references(read.table);
    const guardedReferences = options.allowCascade ? [] : references.filter(({ cascades }) => cascades);
    const session = options.dryRun ? readers.target : await databases.writeTarget();
    const writer = new TargetWriter<ItemFix>({
      session,
      read,
      guardedReferences,
      fault: (fix, after) => faultOf(plan, fix, after),
    });
    const settle = (results: WriteResult<ItemFix>[]): Promise<void> =>
      journal.settle(results.map((result) => resultOf(plan, read, result)));

    if (options.dryRun) {
      const sql: string[] = [];
      for (const batch of inReadBatches(items, weightOf)) {
        const fixes = await decide(batch);
        const blocked = new Map((await writer.cascading(fixes)).map((result) => [result.fix, result]));
        const results = fixes.map((fix): WriteResult<ItemFix> => blocked.get(fix) ?? previewOf(fix));
        function previewOf(fix: ItemFix): WriteResult<ItemFix> {
          try {
            const statements = session.render(
              read,
              plainUnit(fix).map((step) => writer.changeOf(step)),
            );
            if (
              sql.length < 1000 &&
              sql.reduce((sum, { length }) => sum + length, statements.join().length) <
                MOST_PREVIEW_CHARACTERS
            )
              sql.push(...statements);
            return { fix, landed: true, after: undefined };
          } catch (error) {
            if (!(error instanceof RowproofError)) throw error;
            return { fix, landed: false, reason: error.message, retry: false };
          }
        }
        await settle(results);
      }
      return { notices: [], sql };
    }

    let inserts = false;
    await landFixes(items, {
      writer,
      reader: readers.target,
      read,
      selfReferences: references.filter(({ from }) => sameTable(from, read.table)),
      weightOf,
      async decide(batch) {
        const fixes = await decide(batch);
        inserts ||= fixes.some(({ kind }) => kind !== 'delete');
        await journal.willWrite(
          fixes.map(({ item, kind, before, values }) => ({
            id: item.id,
            kind,
            before: imageOf(read, before),
            written: values.map(([{ name }, value]) => [name, value]),
          })),
        );
        return fixes;
      },
      settle,
    });
    return { notices: inserts ? await readers.target.checkSequences(read.table) : [], sql: [] };
  });
}

function refuseUnsafe(plan: Plan, { layout, options }: Repair): void {
  const names = ({ tables, key, columns }: Layout): string =>
    JSON.stringify([
      tables,
      [key, columns].map((list) => list.map(({ source, target }) => [source?.name, target?.name])),
    ]);
  if (names(plan.layout) !== names(layout)) {
    throw new RowproofError(
      'TABLE_CHANGED',
      'A table, its key or its columns have changed since this run, so nothing was written. Start a new run.',
    );
  }
  if (plan.transformedColumns.length > 0 && !options.writePredictedValues) {
    throw new RowproofError(
      'TRANSFORMED_COLUMNS',
      `The pipeline transforms ${quoteAll(plan.transformedColumns)}, so nothing was written. To go ahead, tick Write predicted values to columns the pipeline transforms (writePredictedValues).`,
    );
  }
}

function chosenColumns(plan: Plan, names: RepairOptions['columns']): Set<string> | undefined {
  const find = (name: string): string => {
    const column =
      findByName(name, plan.layout.columns, (one) => one.name) ??
      plan.layout.columns.find(({ target }) => target?.name === name);
    if (!column)
      throw new RowproofError(
        'COLUMN_NOT_FOUND',
        `"${name}" is not one of the columns that this run compared.`,
      );
    return column.name;
  };
  return names ? new Set(names.map(find)) : undefined;
}

/**
 * The target's read for the session that writes. The user's SQL only ever runs read-only, so the
 * place of an ordering expression is taken by the first key column, and the other fields keep theirs.
 */
function ownRead(plan: Plan): TableRead {
  const { table, fields } = plan.reads.target;
  const key = plan.keyColumns.map(({ target }) => target);
  return {
    table,
    key,
    fields: fields.map((field) => (field.column.expression ? at(fields, at(key, 0)) : field)),
  };
}

function ownRow(plan: Plan, row: Row): Row {
  return row.map((value, index) =>
    at(plan.reads.target.fields, index).column.expression ? at(row, at(plan.keyColumns, 0).target) : value,
  );
}

function imageOf({ fields }: TableRead, row: Row | undefined): Image | null {
  return row ? [...new Map(fields.map(({ column }, index) => [column.name, at(row, index)]))] : null;
}

function faultOf(plan: Plan, { source = [], leftAlone, kind }: Fix, after: Row): string | undefined {
  const byExpression =
    plan.reads.target.fields.some(({ column }) => column.expression) ||
    plan.reads.source.fields.some(({ column }) => column.expression);
  if (
    !byExpression &&
    encodeKey(plan, 'source', keyOf(plan, 'source', source)) !==
      encodeKey(plan, 'target', keyOf(plan, 'target', after))
  ) {
    return 'The target cannot hold this key exactly';
  }
  // An insert writes predicted values even where the run compared raw ones.
  const raw = (column: Plan['columns'][number]): boolean =>
    !column.replay &&
    plan.transformedColumns.includes(at(plan.reads.target.fields, column.target).column.name);
  const altered = compareRow(plan, source, after).filter(
    (column) => !leftAlone.includes(column) && !(kind === 'insert' && raw(column)),
  );
  return altered.length === 0
    ? undefined
    : `After the write, ${quoteAll(altered.map(({ name }) => name))} still differed: the target cut, rounded or changed the value`;
}

function resultOf(plan: Plan, read: TableRead, written: WriteResult<ItemFix>): ItemResult {
  const { item, kind, source, leftAlone } = written.fix;
  if (!written.landed) return { id: item.id, result: 'skipped', reason: written.reason };
  const { after } = written;
  const differing = source && after && leftAlone.length > 0 ? compareRow(plan, source, after) : [];
  const remaining =
    differing.length === 0
      ? undefined
      : {
          ...describeDifference(plan, 'ROW_MISMATCH', { source, target: after }, differing),
          locator: item.locator,
        };
  return { id: item.id, result: kind, after: imageOf(read, after), remaining };
}
