import type { WritableSession } from '../../connectors/connector';
import { sameShape } from '../../connectors/shared/writes';
import { entryOf } from '../../core/group-by';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import { assumeUnique, suspectedUnique } from '../../core/reconcile/hidden-unique';
import { type Link, tiesOf } from '../../core/reconcile/links';
import type { Reach } from '../../core/reconcile/reach';
import { ownReferences, plainUnit, type Unit, untangle } from '../../core/reconcile/untangle';
import { sumOf } from '../../core/sum-of';
import { batchesOf, type Stream } from '../batches';
import { hashOf } from './hash-set';
import { heldBack } from './hold-back';
import { type Journal, skipItem, type Skipped } from './journal';
import { Spool } from './spool';
import type { Landed, TargetWriter, WriteResult } from './target-writer';
import { temporaryParents, temporaryValues } from './temporaries';

/** Rows that share one transaction. Composite keys get fewer, since a database reads a list of them recursively. */
const ROWS_PER_TRANSACTION = { single: 2500, composite: 1000 };
/** Rows that wait for each other are ordered together, as many as fit in memory. */
export const TANGLE = { rows: 50_000, bytes: 96 << 20 };
const KIND_ORDER = { delete: 0, update: 1, insert: 2 } as const;

export type FixOf<Item> = Fix & Pick<Skipped, 'key'> & { item: Item };

/** An item that is put aside, with its result should it never land. It is decided again, so its rows are not held. */
export interface Aside<Item> {
  item: Item;
  skipped: Skipped;
  /** Its ties, as hashes, where its table is linked to another. */
  needs?: number[];
  gives?: number[];
}

/** One table's part in a repair or an undo. */
export interface Landing<Item, F extends FixOf<Item>> {
  /** The items that come in the turn that takes children first, and those that come when parents are first. */
  turns: [Stream<Item>, Stream<Item>];
  writer: TargetWriter<F>;
  /** Takes over once nothing else lands. */
  lastResortWriter: TargetWriter<F>;
  reader: WritableSession;
  read: TableRead;
  reach: Reach;
  weightOf: (item: Item) => number;
  /** Reads the items' rows afresh, and returns their fixes. It settles the rest, or has them `wait` for other rows. */
  decide(items: Item[], wait: (aside: Aside<Item>) => void): Promise<F[]>;
  /** Whether `decide` may read the next batch while one is being written. */
  readsAhead: boolean;
  journal: Journal;
  /** Told of fixes that wait for no other table, before they are tried. It may use `reader`. */
  onReady?(fixes: F[]): Promise<void>;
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

/** Writes one table in batches, and keeps what could not land yet. A row that fails stops no other. */
export class Lander<Item extends { id: string }, F extends FixOf<Item>> {
  /** Refused by a constraint; not tried, for another table's sake; and locked by someone else. */
  readonly aside = {
    waiting: new Spool<Aside<Item>>(),
    held: new Spool<Aside<Item>>(),
    locked: new Spool<Aside<Item>>(),
  };
  landed = 0;
  /** A pointer within the table may rest on another row, and an allowed cascade within it may happen. */
  isLastResort = false;
  holdsBack: boolean;
  /** Whether anything has happened that a retry has not seen. */
  mayProgress = true;
  private readonly isLinked: boolean;
  private readonly suspects = new Set<string>();
  private readonly rowsAtOnce: number;

  constructor(
    readonly table: Landing<Item, F>,
    readonly links: readonly Link[],
  ) {
    this.holdsBack = this.isLinked = links.some(({ parent, child }) => parent !== child);
    this.rowsAtOnce = ROWS_PER_TRANSACTION[table.read.key.length > 1 ? 'composite' : 'single'];
  }

  async writeAll(items: Stream<Item>): Promise<void> {
    const { writer, weightOf, readsAhead } = this.table;
    const batches = batchesOf(items, weightOf, this.rowsAtOnce);
    const decideNext = (): Promise<F[] | undefined> =>
      batches.next().then(({ value }) => value && this.ready(value));
    let ahead: Promise<F[] | undefined> | undefined;
    const readAhead = (): void => {
      // Its failure is met in the next round, or else a write has failed first.
      if (readsAhead) (ahead ??= decideNext()).catch(() => undefined);
    };
    for (let fixes; (fixes = await (ahead ?? decideNext()));) {
      ahead = undefined;
      await this.collect(writer.write(byShape(fixes).map(plainUnit), false, readAhead));
    }
    this.mayProgress = true;
  }

  /** Tries one kind of the items that are put aside as if they were new. */
  async writeAgain(kind: 'held' | 'locked'): Promise<void> {
    const spool = this.take(kind);
    function* items(): Generator<Item[]> {
      for (const some of spool.drain()) yield some.map(({ item }) => item);
    }
    if (spool.length > 0) await this.writeAll(items()).finally(() => spool.close());
  }

  /** Reads again what waits, orders it by what it waits for, and tries it. */
  async retry(): Promise<void> {
    const before = this.landed;
    await this.writeAgain('held');
    await this.untangleWaiting();
    for (const column of this.suspects) if (this.landed === before) await this.untangleWaiting(column);
    this.suspects.clear();
    this.mayProgress = false;
  }

  take(kind: keyof typeof this.aside): Spool<Aside<Item>> {
    const taken = this.aside[kind];
    this.aside[kind] = new Spool();
    return taken;
  }

  async decide(items: Item[]): Promise<F[]> {
    const fixes: F[] = [];
    for await (const batch of batchesOf([items], this.table.weightOf, this.rowsAtOnce))
      fixes.push(...(await this.table.decide(batch, (aside) => this.aside.waiting.push(aside))));
    return fixes;
  }

  /** Orders fixes so that the table's own constraints hold after each step. */
  async unitsOf(fixes: F[], isLastResort: boolean, shape = this.table.read): Promise<Unit<F>[]> {
    const { reader, read, reach } = this.table;
    const own = ownReferences(read, reach.references);
    return untangle(shape, fixes, reach.references, {
      value: await temporaryValues(reader, shape.table, fixes),
      blindSpots: reach.blindSpots,
      parents: isLastResort ? await temporaryParents(reader, read, fixes, own) : undefined,
    });
  }

  putAside(kind: keyof typeof this.aside, fix: F, reason: string): void {
    const { item, key } = fix;
    const ties = this.isLinked ? tiesOf(this.table.read, this.links, fix) : undefined;
    const [needs, gives] = [ties?.needs.map(hashOf), ties?.gives.map(hashOf)];
    this.aside[kind].push({ item, skipped: skipItem(item, reason, key), needs, gives });
  }

  count(landed: Landed<F>): void {
    this.landed++;
    this.table.onLanded?.(landed);
  }

  private async ready(items: Item[]): Promise<F[]> {
    const { reader, read } = this.table;
    const fixes = await this.decide(items);
    const held = this.holdsBack ? await heldBack(reader, read, this.links, fixes) : undefined;
    for (const [fix, reason] of held ?? []) this.putAside('held', fix, reason);
    const ready = held ? fixes.filter((fix) => !held.has(fix)) : fixes;
    await this.table.onReady?.(ready);
    return ready;
  }

  /** A wrong `guess` at a unique column leaves each row with the reason that it had. */
  private async untangleWaiting(guess?: string): Promise<void> {
    const { read, weightOf } = this.table;
    const writer = this.isLastResort ? this.table.lastResortWriter : this.table.writer;
    // Turning the order round each time also untangles chains that no known constraint explains.
    const retried = this.take('waiting').drain('backwards');
    for await (const tangle of batchesOf(retried, ({ item }) => weightOf(item), TANGLE.rows, TANGLE.bytes)) {
      const earlier = new Map(guess === undefined ? [] : tangle.map((aside) => [aside.item.id, aside]));
      const fixes: F[] = [];
      for await (const batch of batchesOf([tangle.map(({ item }) => item)], weightOf))
        fixes.push(...(await this.ready(batch)));
      for (const column of suspectedUnique(read, fixes)) this.suspects.add(column);
      const units = await this.unitsOf(
        fixes,
        this.isLastResort,
        guess === undefined ? read : assumeUnique(read, guess),
      );
      const unitWeight = (unit: Unit<F>): number => sumOf(unit, ({ fix }) => weightOf(fix.item));
      for await (const batch of batchesOf([units], unitWeight, this.rowsAtOnce))
        await this.collect(writer.write(batch, true), earlier);
    }
  }

  private async collect(
    results: AsyncIterable<WriteResult<F>[]>,
    earlier?: Map<string, Aside<Item>>,
  ): Promise<void> {
    const settled: Skipped[] = [];
    try {
      for await (const batch of results) {
        for (const result of batch) {
          const { item, key } = result.fix;
          const waited = earlier?.get(item.id);
          if (result.landed) this.count(result);
          else if (waited) this.aside.waiting.push(waited);
          else if (result.retry)
            this.putAside(result.locked ? 'locked' : 'waiting', result.fix, result.reason);
          else settled.push(skipItem(item, result.reason, key));
        }
      }
    } finally {
      await this.table.journal.settle(settled);
    }
  }
}
