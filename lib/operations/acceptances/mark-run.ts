/** An ended run takes on the acceptances that are made after its start, and loses them again. Its status never changes. */
import { hash } from 'node:crypto';
import { type Acceptance, holds } from '../../core/acceptances/entry';
import { countMarks, noneAccepted, withMarks } from '../../core/acceptances/marks';
import { type Acceptor, acceptorOf } from '../../core/acceptances/match';
import { meansTable, possiblyAbout, tableLabelled } from '../../core/acceptances/tables';
import type { Difference } from '../../core/run/difference';
import { sides } from '../../core/side';
import { acceptancesOf } from '../../store/acceptances';
import { lockName, type Run, store, type Transaction } from '../../store/client';
import { membersOf, readGroups } from '../../store/differences/groups';
import { differenceIn } from '../../store/differences/lines';
import { batchesOfDifferences } from '../../store/differences/read';
import { recount, replaceDifferences } from '../../store/differences/write';
import { definitionOf } from '../entities/definition';
import { findRun, frozenOf, outcomeOf } from '../runs/run';

/** The entries that are about a run's table. The pipeline's entities stand for the other tables of its databases. */
export async function aboutRun(client: Transaction, run: Run, entries: Acceptance[]): Promise<Acceptance[]> {
  const { sourceTable, targetTable } = frozenOf(run).spec;
  const labels = { source: sourceTable, target: targetTable ?? sourceTable };
  const likely = possiblyAbout(entries, Object.values(labels));
  if (likely.every(({ table = sourceTable }) => table === sourceTable)) return likely;
  const others = (await client.entity.findMany({ where: { pipelineId: run.pipelineId ?? '' } })).map(
    definitionOf,
  );
  const { layout } = outcomeOf(run);
  const claims = sides.map((side) => {
    const label = labels[side];
    const rivals = new Set(
      others.flatMap((other) => other[`${side}Table`] ?? []).filter((one) => one !== label),
    );
    return {
      label,
      among: [{ ...tableLabelled(label), ...layout?.tables[side] }, ...[...rivals].map(tableLabelled)],
    };
  });
  return likely.filter(({ table }) => !table || meansTable(table, claims));
}

export function acceptorFor(run: Run, entries: Acceptance[]): Acceptor {
  const { layout, scope } = outcomeOf(run);
  const { key = [], columns = [] } = layout ?? {};
  const uncompared = scope.uncomparedColumns.map((name) => ({ name }));
  return acceptorOf(entries, key, [
    ...new Map([...uncompared, ...key, ...columns].map((one) => [one.name, one])).values(),
  ]);
}

/** The ids of the acceptances that the run applied itself. Their marks are its history, and stay. */
function ownIds(run: Run): Set<string> {
  const own = frozenOf(run).spec.acceptances?.filter((entry) => holds(entry, run.startedAt));
  return new Set(own?.map(({ id }) => id));
}

async function laterEntries(
  client: Transaction,
  run: Run,
): Promise<{ entries: Acceptance[]; print: string }> {
  const own = ownIds(run);
  const all = await acceptancesOf(client, run.pipelineId);
  const entries = await aboutRun(
    client,
    run,
    all.filter((entry) => holds(entry) && !own.has(entry.id)),
  );
  return {
    entries,
    print: hash('sha256', JSON.stringify(entries.map(({ id, seen }) => [id, seen])), 'base64'),
  };
}

async function markerFor(
  run: Run,
  entries: Acceptance[],
): Promise<(found: Difference, number: number) => Difference> {
  const acceptor = acceptorFor(run, entries);
  const asEnded = { ...run, changedAt: null };
  const causes = (acceptor.hasCauses ? await readGroups(asEnded, 'cause') : []).flatMap((cause) => {
    const mark = acceptor.markerOf(cause);
    return mark ? { index: cause.index, mark } : [];
  });
  const members = await membersOf(
    asEnded,
    causes.map(({ index }) => index),
  );
  return (found, number) =>
    causes.reduce(
      (difference, { index, mark }) => (members.get(index)?.has(number) ? mark(difference) : difference),
      acceptor.mark(found),
    );
}

/** The acceptances changed while a run was being marked. */
class Overtaken extends Error {}

async function applyLater(run: Run): Promise<void> {
  const [own, { entries, print }] = [ownIds(run), await laterEntries(store(), run)];
  const hasLater = Object.keys(outcomeOf(run).acceptanceMatches).some((id) => !own.has(id));
  if (run.markedBy === print || (entries.length === 0 && !hasLater && run.markedBy === null)) return;
  const write = (change: (transaction: Transaction) => Promise<unknown>): Promise<void> =>
    store().$transaction(async (transaction) => {
      await lockName(transaction, `marks of ${run.id}`);
      if ((await laterEntries(transaction, run)).print !== print) throw new Overtaken();
      await change(transaction);
    });
  // It names no set of acceptances, so an attempt that is cut short is made again.
  await write((transaction) => transaction.run.updateMany({ where: { id: run.id }, data: { markedBy: '' } }));

  const [mark, later] = [await markerFor(run, entries), noneAccepted()];
  let markedSince = 0;
  for await (const rows of batchesOfDifferences({ runId: run.id })) {
    const changed = rows.flatMap(({ id, number, state, line }) => {
      const before = differenceIn(line);
      const kept = before.accepted?.filter(({ by }) => own.has(by)) ?? [];
      const bare = withMarks(before, kept);
      // What a reconcile has fixed is not accepted afterwards.
      const difference = state === 'OPEN' || state === 'ACCEPTED' ? mark(bare, number) : bare;
      countMarks(later, difference.accepted?.slice(kept.length));
      if (difference.accepted && kept.length === 0) markedSince++;
      return JSON.stringify(difference.accepted) === JSON.stringify(before.accepted)
        ? []
        : { id, difference };
    });
    if (changed.length > 0) await write((transaction) => replaceDifferences(transaction, changed));
  }

  await write(async (transaction) => {
    await recount(transaction, run.id);
    const now = await transaction.run.findUnique({ where: { id: run.id } });
    if (!now) return;
    const outcome = outcomeOf(now);
    const earlier = Object.entries(outcome.acceptanceMatches).filter(([id]) => own.has(id));
    outcome.acceptanceMatches = { ...Object.fromEntries(earlier), ...later.acceptanceMatches };
    outcome.acceptedCount += markedSince - now.markedSince;
    const data = { outcome: JSON.stringify(outcome), markedBy: print, markedSince };
    await transaction.run.updateMany({ where: { id: run.id }, data });
  });
}

/** Brings a run's differences in line with its pipeline's acceptances. It costs little when they are. */
export async function markRun(runId: string): Promise<void> {
  for (;;) {
    const run = await findRun(runId);
    if (run.status !== 'COMPLETED_WITH_WARNINGS' || run.found === null || run.emptied) return;
    try {
      return await applyLater(run);
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}
