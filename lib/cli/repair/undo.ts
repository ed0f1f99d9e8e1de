import { at } from '../../core/at';
import { groupBy } from '../../core/group-by';
import { keptSequences } from '../../core/reconcile/sequences';
import type { WriteSet } from '../../engine/repair/journal';
import { type Undo, type UndoItem, undoTables } from '../../engine/repair/undo';
import { endpointOf } from '../compare/request';
import type { UndoFlags } from './commands';
import { conclude } from './conclude';
import { readJournal, type StoredJournal } from './read-journal';
import { leftToUndo, noteUndone } from './undone';

type Item = UndoItem & { batch: number };

/** One table's writes, the last first. With `left`, only those. */
function writesOf(
  journal: StoredJournal,
  index: number,
  left?: Set<string>,
): Pick<Undo<Item>, 'items' | 'load'> {
  async function* items(): AsyncGenerator<Item[]> {
    for (const [batch, stored] of [...journal.batches.entries()].reverse()) {
      if (stored.index !== index || stored.discarded) continue;
      const { writes } = await journal.read(stored);
      const wanted = writes.filter(({ id }) => (stored.doubtful?.has(id) ?? true) && (left?.has(id) ?? true));
      yield wanted.reverse().map(({ id }) => ({ id, batch, weight: stored.length / writes.length }));
    }
  }
  async function load(wanted: Item[]): Promise<WriteSet[]> {
    const sets: WriteSet[] = [];
    for (const [batch, some] of groupBy(wanted, (item) => item.batch)) {
      const ids = new Set(some.map(({ id }) => id));
      const { columns, writes } = await journal.read(at(journal.batches, batch));
      sets.push({ columns, writes: writes.filter(({ id }) => ids.has(id)) });
    }
    return sets;
  }
  return { items: { [Symbol.asyncIterator]: items }, load };
}

export function undo(path: string, url: string, flags: UndoFlags): Promise<number> {
  return conclude('undo', flags, async (tally, ending, signal) => {
    // It restores values as they were read, so no time zone comes into it.
    const target = { endpoint: endpointOf(url, 'target'), timeZone: 'UTC' };
    const journal = await readJournal(path, target.endpoint);
    try {
      const given = journal.start.options;
      const options = {
        ...given,
        allowCascade: flags.allowCascade ?? given.allowCascade,
        allowReplicaTarget: flags.allowReplicaTarget ?? given.allowReplicaTarget,
      };
      const left = leftToUndo(path, journal.checksum);
      const tables = left?.size === 0 ? [] : [...journal.tables];
      const skipped: string[] = [];
      const journals = tables.map(([, table]) => tally.add(table, { skip: (id) => skipped.push(id) }));
      const undos = tables.map(([index, table]) => ({
        ...table,
        target,
        options,
        ...writesOf(journal, index, left),
      }));
      if (undos.length > 0) tally.finish(await undoTables(undos, (index) => at(journals, index), signal));
      ending.notices.push(...keptSequences(journal.end?.notices ?? []));
      ending.alreadyUndone = left !== undefined;
      noteUndone(path, journal.checksum, skipped);
    } finally {
      await journal.close();
    }
  });
}
