/** A knot is rows of several tables that each wait for another of them, such as a store and its manager. */
import { entryOf, groupBy } from '../../core/group-by';
import { orderedComponents } from '../../core/reconcile/components';
import { IdMap } from '../../core/reconcile/id-map';
import { sumOf } from '../../core/sum-of';
import { batchesOf } from '../batches';
import { HashSet } from './hash-set';
import { type Aside, type FixOf, type Lander, TANGLE } from './lander';
import { writeKnots } from './write-knots';

/** Rows from which knots are followed at once. Their partners may bring them up to a tangle's size. */
const SEEDS = 10_000;
/** How often all that waits is read, to rule rows out or to find partners. */
const MOST_READS = 20;
/** Knots that share one transaction. */
const KNOTS_AT_ONCE = 50;

interface Waiter<Item, Owner> extends Aside<Item> {
  lander: Owner;
  needs: number[];
  gives: number[];
}

/** Leaves out rows that only hang on a knot, which may be most of a database. */
function withoutLooseEnds<W extends Waiter<unknown, unknown>>(all: () => Iterable<W>): () => Iterable<W> {
  let isTied = ({ needs, gives }: W): boolean => needs.length > 0 && gives.length > 0;
  function* left(): Generator<W> {
    for (const waiter of all()) if (isTied(waiter)) yield waiter;
  }
  const hashesOf = (side: 'needs' | 'gives'): HashSet =>
    new HashSet(function* () {
      for (const waiter of left()) yield waiter[side];
    });
  for (let [reads, before] = [0, Infinity]; reads < MOST_READS; reads++) {
    let count = 0;
    for (const waiters = left(); !waiters.next().done;) count++;
    if (count <= SEEDS || count === before) break;
    before = count;
    const [needed, given] = [hashesOf('needs'), hashesOf('gives')];
    isTied = ({ needs, gives }) =>
      needs.some((one) => given.has(one)) && gives.some((one) => needed.has(one));
  }
  return left;
}

/** Each knot once, after those that it waits for as far as memory allows. */
function* knotsAmong<W extends Waiter<{ id: string }, unknown>>(all: () => Iterable<W>): Generator<W[][]> {
  const seen = new Map<unknown, IdMap<true>>();
  for (;;) {
    const window: W[] = [];
    const needed = new Set<number>();
    for (let [reads, before] = [0, -1]; reads < MOST_READS && window.length > before; reads++) {
      before = window.length;
      for (const waiter of all()) {
        if (window.length >= (reads === 0 ? SEEDS : TANGLE.rows)) break;
        const ids = entryOf(seen, waiter.lander, () => new IdMap());
        if (ids.get(waiter.item.id) || (reads > 0 && !waiter.gives.some((one) => needed.has(one)))) continue;
        ids.set(waiter.item.id, true);
        window.push(waiter);
        for (const one of waiter.needs) needed.add(one);
      }
    }
    if (window.length === 0) return;
    const givers = new Map<number, W[]>();
    for (const waiter of window) for (const one of waiter.gives) entryOf(givers, one, () => []).push(waiter);
    yield orderedComponents(window, ({ needs }) => needs.flatMap((one) => givers.get(one) ?? [])).filter(
      (members) => members.some(({ lander }) => lander !== members[0]?.lander),
    );
  }
}

/** Finds the knots among what waits, and writes each in one transaction. */
export async function landKnots<Item extends { id: string }, F extends FixOf<Item>>(
  landers: readonly Lander<Item, F>[],
): Promise<void> {
  type Member = Waiter<Item, Lander<Item, F>>;
  const stuck = landers.filter(({ aside }) => aside.waiting.length + aside.held.length > 0);
  if (stuck.length < 2) return;
  // An item that is decided again lands, is settled, or is put aside anew. So its old entry must go.
  const tried = new Map<Lander<Item, F>, IdMap<true>>();
  const lists = stuck.flatMap((lander) =>
    (['waiting', 'held'] as const).map((kind) => ({ lander, kind, spool: lander.take(kind) })),
  );
  function* all(): Generator<Member> {
    for (const { lander, spool } of lists)
      for (const some of spool.read())
        for (const aside of some) yield { needs: [], gives: [], ...aside, lander };
  }

  async function land(knots: Member[][]): Promise<void> {
    const fixOf = new Map<Item, F>();
    for (const [lander, members] of groupBy(knots.flat(), (member) => member.lander)) {
      for (const { item } of members) entryOf(tried, lander, () => new IdMap()).set(item.id, true);
      for (const fix of await lander.decide(members.map(({ item }) => item))) fixOf.set(fix.item, fix);
    }
    await writeKnots(
      knots.map((members) =>
        members.flatMap(({ lander, item }) => {
          const fix = fixOf.get(item);
          return fix ? [{ lander, fix }] : [];
        }),
      ),
    );
  }

  try {
    const weightOf = (knot: Member[]): number =>
      sumOf(knot, ({ lander, item }) => lander.table.weightOf(item));
    for await (const knots of batchesOf(knotsAmong(withoutLooseEnds(all)), weightOf, KNOTS_AT_ONCE))
      await land(knots.filter((knot) => weightOf(knot) <= TANGLE.bytes));
    for (const { lander, kind, spool } of lists)
      for (const some of spool.drain())
        for (const aside of some) if (!tried.get(lander)?.get(aside.item.id)) lander.aside[kind].push(aside);
  } finally {
    for (const { spool } of lists) spool.close();
  }
}
