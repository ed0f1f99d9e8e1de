import type { Notice } from '../../core/run/notice';
import { sameTable } from '../../core/table';
import { batchesOf } from '../batches';
import { withDatabases } from '../databases';
import { cascadedTo, Cascades, CascadeWarnings, type Hazard, hazardsOf, needsConsent } from './cascades';
import { writeSetOf } from './images';
import type { Item, ItemFix, Journal } from './journal';
import { landFixes } from './land-fixes';
import { prepareRepair, type Repair } from './prepare-repair';
import { Preview } from './preview';
import { changedOnSource } from './settling';
import { TargetWriter } from './target-writer';
import { faultFinder, remainingAfter } from './verify-write';

/** Makes the target agree with the source on the given differences. It trusts nothing of them but their keys. */
export function reconcile(
  repair: Repair,
  journal: Journal,
  signal?: AbortSignal,
): Promise<{ notices: Notice[]; sql: string[] }> {
  return withDatabases(repair.ends, signal, async (databases) => {
    const { allowCascade, dryRun } = repair.options;
    const prepared = await prepareRepair(databases, repair);
    const { plan, reader, read, reach, notices, items, weightOf } = prepared;

    const [forbidden, allowed] = allowCascade ? [[], hazardsOf(reach)] : [hazardsOf(reach), []];
    const warnings = new CascadeWarnings(new Cascades(reader, read, allowed));
    let writesValues = false;
    async function decide(batch: Item[]): Promise<ItemFix[]> {
      const { fixes, results } = await prepared.decide(batch);
      await warnings.add(fixes);
      await journal.settle(results);
      writesValues ||= fixes.some(({ kind }) => kind !== 'delete');
      return fixes;
    }

    if (dryRun) {
      const preview = new Preview(reader, read, new Cascades(reader, read, forbidden));
      for await (const batch of batchesOf(items, weightOf))
        await journal.settle(await preview.add(await decide(batch)));
      return { notices: [...notices, ...warnings.notices()], sql: preview.sql };
    }

    const session = await databases.writeTarget();
    // The write's open transaction may hold the only backend of their pool. Then `decide` has the last look at the source.
    const sharesPool = session.pool !== undefined && session.pool === prepared.source.pool;
    const writerThatGuards = (guarded: Hazard[]): TargetWriter<ItemFix> =>
      new TargetWriter({
        session,
        read,
        blocked: (steps) => new Cascades(session, read, guarded).refuse(steps, needsConsent),
        fault: faultFinder(plan),
        outdated:
          repair.prints && !sharesPool ? (fixes) => changedOnSource(plan, prepared.source, fixes) : undefined,
        willCommit: (landed) =>
          journal.willCommit(
            writeSetOf(read, landed, (one) => remainingAfter(plan, one)),
            cascadedTo(reach, landed, allowCascade),
          ),
      });
    const withinTable = reach.references.filter(({ from }) => sameTable(from, read.table));
    await landFixes(items, {
      // Even an allowed cascade within the table waits, since other fixes may yet move its rows out of the way.
      writer: writerThatGuards(allowCascade ? withinTable : forbidden),
      lastResortWriter: writerThatGuards(forbidden),
      reader,
      read,
      reach,
      weightOf,
      decide,
      // `outdated` needs the source's session.
      readsAhead: !repair.prints && !databases.connector('target').locksWholeDatabase,
      journal,
    });
    const sequences = (writesValues && (await reader.writer.checkSequences?.(read.table))) || [];
    return { notices: [...notices, ...warnings.notices(), ...sequences], sql: [] };
  });
}
