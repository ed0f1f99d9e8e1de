import { isRowproofError, orRefusal } from '../../core/errors';
import { ownReferences, plainUnit } from '../../core/reconcile/untangle';
import type { Notice } from '../../core/run/notice';
import { batchesOf } from '../batches';
import { withDatabases } from '../databases';
import { cascadedTo, Cascades, type Hazard } from './cascades';
import { changeOf } from './fix-keys';
import { writeSetOf } from './images';
import { type Item, type ItemFix, type ItemResult, type Journal, skipItem, type TableResult } from './journal';
import { landFixes } from './land-fixes';
import { type PreparedRepair, prepareRepair, type Repair } from './prepare-repair';
import { changedOnSource } from './settling';
import { type Refused, TargetWriter } from './target-writer';
import { faultFinder, remainingAfter } from './verify-write';

const MOST_STATEMENTS = 1000;
const MOST_CHARACTERS = 200_000;

/** A dry run: says what would become of each fix, and returns the first statements that would be run. */
async function preview(
  { reader, read, forbidden, items, weightOf }: PreparedRepair,
  decide: (items: Item[]) => Promise<ItemFix[]>,
  journal: Journal,
): Promise<string[]> {
  const sql: string[] = [];
  let characters = 0;
  function resultOf(fix: ItemFix, refused: Refused<ItemFix> | undefined): ItemResult {
    const mayClear = ` A real run also ${fix.kind}s it if its other fixes first delete or move those rows.`;
    if (refused) return skipItem(fix.item, refused.reason + (refused.retry ? mayClear : ''));
    const changes = plainUnit(fix).map((step) => changeOf(read, step));
    const statements = orRefusal(() => reader.writer.render(read, changes));
    if (isRowproofError(statements)) return skipItem(fix.item, statements.message);
    for (const statement of statements) {
      characters += statement.length;
      if (sql.length < MOST_STATEMENTS && characters < MOST_CHARACTERS) sql.push(statement);
    }
    return { id: fix.item.id, result: fix.kind };
  }
  for await (const batch of batchesOf(items, weightOf)) {
    const fixes = await decide(batch);
    const refused = await new Cascades(reader, read, forbidden).refuse(fixes.flatMap(plainUnit));
    await journal.settle(fixes.map((fix) => resultOf(fix, refused.get(fix))));
  }
  return sql;
}

/** Makes the target agree with the source on the given differences. It trusts nothing of them but their keys. */
export function reconcile(
  repair: Repair,
  journal: Journal,
  signal?: AbortSignal,
): Promise<{ notices: Notice[]; sql: string[] }> {
  return withDatabases(repair.ends, signal, async (databases) => {
    const { allowCascade, dryRun } = repair.options;
    const prepared = await prepareRepair(databases, repair);
    const { plan, reader, read, reach, forbidden, allowed, notices } = prepared;

    let writesValues = false;
    async function decide(batch: Item[]): Promise<ItemFix[]> {
      const { fixes, results } = await prepared.decide(batch);
      await allowed.warn(fixes);
      await journal.settle(results);
      writesValues ||= fixes.some(({ kind }) => kind !== 'delete');
      return fixes;
    }

    if (dryRun) {
      const sql = await preview(prepared, decide, journal);
      return { notices: [...notices, ...allowed.notices()], sql };
    }

    const session = await databases.writeTarget();
    // The write's open transaction may hold the only backend of their pool. Then `decide` has the last look at the source.
    const sharesPool = session.pool !== undefined && session.pool === prepared.source.pool;
    const writerThatGuards = (guarded: Hazard[]): TargetWriter<ItemFix> =>
      new TargetWriter({
        session,
        read,
        cascades: new Cascades(session, read, guarded),
        fault: faultFinder(plan),
        outdated:
          repair.prints && !sharesPool ? (fixes) => changedOnSource(plan, prepared.source, fixes) : undefined,
        willCommit: (landed) =>
          journal.willCommit(
            writeSetOf(read, landed, (one) => remainingAfter(plan, one)),
            cascadedTo(reach, landed, allowCascade),
          ),
      });
    await landFixes(prepared.items, {
      ...prepared,
      // Even an allowed cascade within the table waits, since other fixes may yet move its rows out of the way.
      writer: writerThatGuards(allowCascade ? ownReferences(read, reach.references) : forbidden),
      lastResortWriter: writerThatGuards(forbidden),
      decide,
      // `outdated` needs the source's session.
      readsAhead: !repair.prints && !databases.connector('target').locksWholeDatabase,
      journal,
    });
    const sequences = (writesValues && (await reader.writer.checkSequences?.(read.table))) || [];
    return { notices: [...notices, ...allowed.notices(), ...sequences], sql: [] };
  });
}

export async function repairTables(
  repairs: Repair[],
  journalOf: (index: number) => Journal,
  signal?: AbortSignal,
): Promise<TableResult[]> {
  const results: TableResult[] = [];
  for (const [index, repair] of repairs.entries())
    results.push({ index, ...(await reconcile(repair, journalOf(index), signal)) });
  return results;
}
