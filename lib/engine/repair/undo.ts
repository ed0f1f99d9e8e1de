import { at } from '../../core/at';
import type { Fix } from '../../core/reconcile/decide-fix';
import { decideUndo, departures, type Image, valuesToRestore } from '../../core/reconcile/decide-undo';
import { NO_REACH, type Reach } from '../../core/reconcile/reach';
import type { RepairOptions, UndoOptions } from '../../core/reconcile/request';
import type { Difference } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import { countOf, quoteAll } from '../../core/wording';
import { CELL_BYTES, type Stream } from '../batches';
import { type Database, withDatabases, writable } from '../databases';
import { type Advice, cascadedTo, Cascades, type Hazard, needsConsent } from './cascades';
import { writeSetOf } from './images';
import { type ItemResult, type Journal, skipItem, type TableResult, type WriteSet } from './journal';
import { type Aside, itemsIn, landFixes, skipAll } from './land-fixes';
import { refuseUnwritable } from './refuse-unsafe';
import { Spool } from './spool';
import { type Landed, TargetWriter } from './target-writer';
import { imagesOf, keyWritten, readOfTarget, rowsNow } from './written-table';

export interface UndoItem {
  id: string;
  /** The size of its images. */
  weight: number;
}

export interface Undo<Item extends UndoItem> {
  target: Database;
  layout: Layout;
  options: UndoOptions & Pick<RepairOptions, 'withoutTriggers'>;
  /** As in the run. */
  visibleRowsOnly: boolean;
  /** The writes to reverse, the last first. */
  items: Stream<Item>;
  /** Write sets that hold these items' writes, and no others. */
  load(items: Item[]): Promise<WriteSet[]>;
}

type UndoFix<Item> = Fix & { item: Item; wanted: Image; key: Difference['key'] };

const advice: Advice = (step, hazard) =>
  'from' in hazard && !(step.kind === 'update' && hazard.lossy)
    ? ' that refer to it now, so it was kept.'
    : needsConsent(step, hazard);

/** With consent, rows that followed a value follow it back at any cost. A row that was inserted is meant to go whole. */
function hazardsToUndo({ references, blindSpots }: Reach, { allowCascade }: UndoOptions): Hazard[] {
  return [
    ...references.map((reference) => (allowCascade ? { ...reference, lossy: false } : reference)),
    ...blindSpots.filter(({ ownRow }) => !ownRow && !allowCascade),
  ];
}

/** Puts back the before-images of a reconciliation, with the guards of any other write. It never reads the source. */
export function undo<Item extends UndoItem>(
  job: Undo<Item>,
  journal: Journal,
  signal?: AbortSignal,
): Promise<Notice[]> {
  const { target, layout } = job;
  return withDatabases({ source: target, target }, signal, async (databases) => {
    const [reader, session] = [writable(await databases.read('target')), await databases.writeTarget()];
    const found = await readOfTarget(reader, layout);
    const read = { ...found, table: { ...found.table, everyRow: !job.visibleRowsOnly } };
    const notices = await refuseUnwritable(reader, read, job.options);
    const reach = (await reader.writer.reach?.(read.table)) ?? NO_REACH;
    const compared = new Set([...layout.key, ...layout.columns].map((column) => column.target?.name));
    let changed = new Spool<Aside<Item>>();
    const rewritten = new Map<string, number>();
    let restored = 0;

    async function decide(items: Item[]): Promise<UndoFix<Item>[]> {
      const stored = (await job.load(items)).flatMap((set) => imagesOf(reader, read, set));
      const byId = new Map(stored.map((one) => [one.id, one]));
      const entries = items.flatMap((item) => {
        const images = byId.get(item.id);
        return images ? [{ ...images, item }] : [];
      });
      const rows = await rowsNow(reader, read, entries);
      const [fixes, resolved]: [UndoFix<Item>[], ItemResult[]] = [[], []];
      entries.forEach((entry, index) => {
        const { id, item, before } = entry;
        const key: Difference['key'] = keyWritten(read, entry).map((value, part) => [
          at(layout.key, part).name,
          value,
        ]);
        const decision = decideUndo(read, entry, at(rows, index));
        if (decision.action === 'write') fixes.push({ ...decision.fix, item, wanted: before, key });
        else if (decision.action === 'resolved') resolved.push({ id, result: 'resolved' });
        else changed.push({ item, skipped: skipItem(item, decision.reason, key) });
      });
      await journal.settle(resolved);
      return fixes;
    }

    function onLanded({ fix, after = [] }: Landed<UndoFix<Item>>): void {
      restored++;
      for (const name of departures(read, after, fix.wanted))
        rewritten.set(name, (rewritten.get(name) ?? 0) + 1);
    }

    const writer = new TargetWriter<UndoFix<Item>>({
      session,
      read,
      cascades: new Cascades(session, read, hazardsToUndo(reach, job.options), advice),
      amend: ({ wanted }, after) => valuesToRestore(read, after, wanted),
      // A trigger that stamps a column which the run did not compare must not make the whole table impossible to undo.
      fault({ wanted }, after) {
        const names = departures(read, after, wanted).filter((name) => compared.has(name));
        return names.length > 0 ? `The target changed ${quoteAll(names)} as the row was put back` : undefined;
      },
      willCommit: (landed) => journal.willCommit(writeSetOf(read, landed), cascadedTo(reach, landed, false)),
    });

    const landAll = (items: Stream<Item>): Promise<void> =>
      landFixes(items, {
        writer,
        lastResortWriter: writer,
        reader,
        read,
        reach,
        weightOf: ({ weight }) => weight + 2 * read.fields.length * CELL_BYTES,
        decide,
        readsAhead: !databases.connector('target').locksWholeDatabase,
        journal,
        onLanded,
      });
    try {
      await landAll(job.items);
      // A row that an ON UPDATE rule or a trigger changed may be itself again once others are back.
      while (restored > 0 && changed.length > 0) {
        const again = changed;
        [changed, restored] = [new Spool(), 0];
        await landAll(itemsIn(again)).finally(() => again.close());
      }
      await skipAll(changed, journal);
    } finally {
      changed.close();
    }
    const unrestored = [...rewritten].map(([column, rows]): Notice => ({
      code: 'NOT_RESTORED',
      column,
      detail: `The target itself rewrites "${column}", so ${countOf(rows, 'restored row holds', 'restored rows hold')} another value there than before.`,
    }));
    return [...notices, ...unrestored];
  });
}

export async function undoTables<Item extends UndoItem>(
  undos: Undo<Item>[],
  journalOf: (index: number) => Journal,
  signal?: AbortSignal,
): Promise<TableResult[]> {
  const results: TableResult[] = [];
  for (const [index, job] of undos.entries())
    results.push({ index, notices: await undo(job, journalOf(index), signal), sql: [] });
  return results;
}
