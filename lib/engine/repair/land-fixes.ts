import { setTimeout } from 'node:timers/promises';
import type { Session } from '../../connectors/connector';
import { LOCK_WAIT_SECONDS } from '../../connectors/shared/network';
import { sameShape } from '../../connectors/shared/writes';
import { entryOf } from '../../core/group-by';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import { assumeUnique, suspectedUnique } from '../../core/reconcile/hidden-unique';
import type { Reach } from '../../core/reconcile/reach';
import { ownReferences, plainUnit, type Unit, untangle } from '../../core/reconcile/untangle';
import { sumOf } from '../../core/sum-of';
import { batchesOf, type Stream } from '../batches';
import { type Journal, skipItem, type Skipped } from './journal';
import { Spool } from './spool';
import type { Landed, TargetWriter, WriteResult } from './target-writer';
import { temporaryParents, temporaryValues } from './temporaries';

/** Rows that share one transaction. Composite keys get fewer, since a database reads a list of them recursively. */
const ROWS_PER_TRANSACTION = { single: 2500, composite: 1000 };
/** Rows that wait for each other are ordered together, as many as fit in memory. */
const TANGLE = { rows: 50_000, bytes: 96 << 20 };
const LOCK_PAUSE_MS = 250;
const KIND_ORDER = { delete: 0, update: 1, insert: 2 } as const;

type FixOf<Item> = Fix & Pick<Skipped, 'key'> & { item: Item };

/** An item that is put aside, with its result should it never land. It is decided again, so its rows are not held. */
export interface Aside<Item> {
  item: Item;
  skipped: Skipped;
}

export function* itemsIn<Item>(aside: Spool<Aside<Item>>): Generator<Item[]> {
  for (const some of aside.drain()) yield some.map(({ item }) => item);
}

export async function skipAll<Item>(aside: Spool<Aside<Item>>, journal: Journal): Promise<void> {
  for (const some of aside.drain()) await journal.settle(some.map(({ skipped }) => skipped));
}

export interface Landing<Item, F extends FixOf<Item>> {
  writer: TargetWriter<F>;
  /** Takes over once nothing else lands. */
  lastResortWriter: TargetWriter<F>;
  reader: Session;
  read: TableRead;
  reach: Reach;
  weightOf(item: Item): number;
  /** Reads the items' rows afresh, settles those that need no write, and returns the fixes of the rest. */
  decide(items: Item[]): Promise<F[]>;
  /** Whether `decide` may read the next batch while one is being written. */
  readsAhead: boolean;
  journal: Journal;
  onLanded?(landed: Landed<F>): void;
}

/** Deletes, then updates, then inserts, with those that can share a statement side by side. */
function byShape<F extends Fix>(fixes: F[]): F[] {
  const shapes = new Map<string, F[]>();
  let alike: F[] = [];
  for (const fix of fixes) {
    if (!alike[0] || !sameShape(alike[0], fix)) {
      const shape = `${KIND_ORDER[fix.kind]}${fix.values.map(([{ name }]) => name).join()}`;
      alike = entryOf(shapes, shape, () => []);
    }
    alike.push(fix);
  }
  return [...shapes].sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([, group]) => group);
}

/**
 * Writes in batches, deletes first. What a constraint refuses is read again, ordered by
 * what it waits for, and retried for as long as any row lands. A row that fails stops no other.
 * Rows that someone else has locked are put aside, and then share one wait, however many they are.
 */
export async function landFixes<Item extends { id: string }, F extends FixOf<Item>>(
  items: Stream<Item>,
  landing: Landing<Item, F>,
): Promise<void> {
  const { writer, reader, read, weightOf, decide, journal } = landing;
  const { references, blindSpots } = landing.reach;
  const selfReferences = ownReferences(read, references);
  const rowsAtOnce = ROWS_PER_TRANSACTION[read.key.length > 1 ? 'composite' : 'single'];
  const suspects = new Set<string>();
  let lastResort = false;
  let waiting = new Spool<Aside<Item>>();
  let locked = new Spool<Aside<Item>>();
  let patience = LOCK_WAIT_SECONDS * 1000;
  let landed = 0;

  async function collect(
    results: AsyncIterable<WriteResult<F>[]>,
    earlier?: Map<string, Aside<Item>>,
  ): Promise<void> {
    const settled: Skipped[] = [];
    try {
      for await (const batch of results) {
        for (const result of batch) {
          if (result.landed) {
            landed++;
            landing.onLanded?.(result);
            continue;
          }
          const { item, key } = result.fix;
          const skipped = skipItem(item, result.reason, key);
          const waited = earlier?.get(item.id);
          if (waited) waiting.push(waited);
          else if (result.retry) (result.locked ? locked : waiting).push({ item, skipped });
          else settled.push(skipped);
        }
      }
    } finally {
      await journal.settle(settled);
    }
  }

  async function writeAll(some: Stream<Item>): Promise<void> {
    const batches = batchesOf(some, weightOf, rowsAtOnce);
    const decideNext = (): Promise<F[] | undefined> =>
      batches.next().then(({ value }) => value && decide(value));
    let ahead: Promise<F[] | undefined> | undefined;
    const readAhead = (): void => {
      // Its failure is met in the next round, or else a write has failed first.
      if (landing.readsAhead) (ahead ??= decideNext()).catch(() => undefined);
    };
    for (let fixes; (fixes = await (ahead ?? decideNext()));) {
      ahead = undefined;
      await collect(writer.write(byShape(fixes).map(plainUnit), false, readAhead));
    }
  }

  /** A try in which rows land is work, and only its pause counts as waiting. */
  async function retryLocked(): Promise<void> {
    const [retried, began] = [locked, performance.now()];
    await setTimeout(LOCK_PAUSE_MS);
    [locked, landed] = [new Spool(), 0];
    writer.isTableLocked = landing.lastResortWriter.isTableLocked = false;
    await writeAll(itemsIn(retried)).finally(() => retried.close());
    patience -= landed > 0 ? LOCK_PAUSE_MS : performance.now() - began;
  }

  /** Says whether any row landed. A wrong `guess` at a unique column leaves each row with the reason that it had. */
  async function retry(guess?: string): Promise<boolean> {
    const shape = guess === undefined ? read : assumeUnique(read, guess);
    // Turning the order round each time also untangles chains that no known constraint explains.
    const retried = waiting.drain('backwards');
    [waiting, landed] = [new Spool(), 0];
    for await (const tangle of batchesOf(retried, ({ item }) => weightOf(item), TANGLE.rows, TANGLE.bytes)) {
      const earlier = new Map(guess === undefined ? [] : tangle.map((aside) => [aside.item.id, aside]));
      const fixes: F[] = [];
      for await (const batch of batchesOf([tangle.map(({ item }) => item)], weightOf))
        fixes.push(...(await decide(batch)));
      for (const column of suspectedUnique(read, fixes)) suspects.add(column);
      const units = untangle(shape, fixes, references, {
        value: await temporaryValues(reader, shape.table, fixes),
        blindSpots,
        parents: lastResort ? await temporaryParents(reader, read, fixes, selfReferences) : undefined,
      });
      const unitWeight = (unit: Unit<F>): number => sumOf(unit, ({ fix }) => weightOf(fix.item));
      for await (const batch of batchesOf([units], unitWeight, rowsAtOnce))
        await collect((lastResort ? landing.lastResortWriter : writer).write(batch, true), earlier);
    }
    return landed > 0;
  }

  try {
    await writeAll(items);
    for (;;) {
      while (locked.length > 0 && patience > 0) await retryLocked();
      if (waiting.length === 0) break;
      let progress = await retry();
      for (const column of suspects) progress ||= await retry(column);
      suspects.clear();
      if (progress || (locked.length > 0 && patience > 0)) continue;
      if (lastResort || selfReferences.length === 0) break;
      lastResort = true;
    }
    for (const aside of [waiting, locked]) await skipAll(aside, journal);
  } finally {
    waiting.close();
    locked.close();
  }
}
