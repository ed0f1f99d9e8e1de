import { setTimeout } from 'node:timers/promises';
import { LOCK_WAIT_SECONDS } from '../../connectors/shared/network';
import { type Link, linksOf } from '../../core/reconcile/links';
import { ownReferences } from '../../core/reconcile/untangle';
import { sumOf } from '../../core/sum-of';
import type { Stream } from '../batches';
import { landKnots } from './knots';
import { type FixOf, Lander, type Landing } from './lander';

const LOCK_PAUSE_MS = 250;

async function* chained<T>(streams: Stream<T>[]): AsyncGenerator<T[]> {
  for (const stream of streams) yield* stream;
}

/**
 * Writes tables that are given parents first. Each gets a turn after its children, and one after its parents. What
 * cannot land then is retried for as long as any row lands, and with more freedom each time that none does.
 * Rows that someone else has locked are put aside, and then share one wait, however many they are.
 */
export async function landFixes<Item extends { id: string }, F extends FixOf<Item>>(
  tables: Landing<Item, F>[],
  links: readonly Link[],
): Promise<void> {
  const landers = tables.map((table) => new Lander(table, linksOf(table.read, links)));
  const landedSoFar = (): number => sumOf(landers, ({ landed }) => landed);
  let patience = LOCK_WAIT_SECONDS * 1000;
  const awaitsLocks = (): boolean => patience > 0 && landers.some(({ aside }) => aside.locked.length > 0);

  /** Says whether any row landed, which may free a row of any table: not every tie can be seen. */
  async function attempt(work: () => Promise<void>): Promise<boolean> {
    const before = landedSoFar();
    await work();
    if (landedSoFar() === before) return false;
    for (const lander of landers) lander.mayProgress = true;
    return true;
  }

  /** A try in which rows land is work, and only its pause counts as waiting. */
  async function retryLocked(): Promise<void> {
    const began = performance.now();
    await setTimeout(LOCK_PAUSE_MS);
    const worked = await attempt(async () => {
      for (const lander of landers) {
        lander.table.writer.isTableLocked = lander.table.lastResortWriter.isTableLocked = false;
        await lander.writeAgain('locked');
      }
    });
    patience -= worked ? LOCK_PAUSE_MS : performance.now() - began;
  }

  const freedoms = [
    (lander: Lander<Item, F>): boolean =>
      (lander.isLastResort = ownReferences(lander.table.read, lander.table.reach.references).length > 0),
    // The database has the last word on what seemed to wait, and an allowed cascade may happen.
    (lander: Lander<Item, F>): boolean => {
      lander.holdsBack = false;
      return lander.aside.held.length > 0;
    },
  ];

  try {
    // A table that is alone has one turn, and so no batch that is only half full.
    for (const lander of landers.length > 1 ? landers.toReversed() : [])
      await lander.writeAll(lander.table.turns[0]);
    for (const lander of landers) {
      await lander.writeAgain('held');
      await lander.writeAll(landers.length > 1 ? lander.table.turns[1] : chained(lander.table.turns));
    }
    for (let order = landers.toReversed(); ; order.reverse()) {
      while (awaitsLocks()) await retryLocked();
      if (landers.every(({ aside }) => aside.waiting.length + aside.held.length === 0)) break;
      const retryAll = async (): Promise<void> => {
        for (const lander of order) if (lander.mayProgress) await lander.retry();
      };
      if ((await attempt(retryAll)) || awaitsLocks()) continue;
      if ((await attempt(() => landKnots(landers))) || awaitsLocks()) continue;
      const free = freedoms.shift();
      if (!free) break;
      for (const lander of landers) lander.mayProgress = free(lander);
      // Children are first again.
      order = [...landers];
    }
    for (const { table, aside } of landers)
      for (const spool of Object.values(aside))
        for (const some of spool.drain()) await table.journal.settle(some.map(({ skipped }) => skipped));
  } finally {
    for (const { aside } of landers) for (const spool of Object.values(aside)) spool.close();
  }
}
