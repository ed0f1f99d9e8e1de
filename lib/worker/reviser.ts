import type { Findings } from '../core/causes/find-causes';
import type { Difference } from '../core/run/difference';
import type { Recorded } from '../engine/compare/ledger';
import { inReadBatches } from '../engine/read-keys';
import { store, type Transaction } from '../store/client';
import type { StoredFindings } from '../store/difference-groups';
import { deleteDifferences, readDifference, replaceDifferences } from '../store/differences';

const REVISED_AT_ONCE = 1000;
const REVISED_BYTES = 8 << 20;
const REMEMBERED_WEIGHT = 12 << 20;

type Entry = { id: string; difference: Difference };

/** Passes a run's stored differences through re-verify and the search for causes. Those that this worker found itself need not be read back. */
export class Reviser {
  private readonly known = new Map<string, Difference>();
  private weight = 0;

  remember(entries: Entry[]): void {
    for (const { id, difference } of entries) {
      if (difference.locator && (this.weight += difference.locator.weight) <= REMEMBERED_WEIGHT)
        this.known.set(id, difference);
    }
  }

  async revise(
    runId: string,
    step: (differences: Difference[]) => Promise<(Difference | null)[]>,
    locked: (change: (transaction: Transaction) => Promise<void>) => Promise<void>,
  ): Promise<void> {
    // The store says which differences exist: a slice that was scanned twice has dropped its first ones.
    const listed = await store().$queryRaw<{ id: string; size: number }[]>`
      SELECT id, octet_length(body) AS size FROM "Difference" WHERE "runId" = ${runId} AND locator IS NOT NULL ORDER BY section, position`;
    for (const page of inReadBatches(listed, ({ size }) => size, REVISED_AT_ONCE, REVISED_BYTES)) {
      const before = await this.read(page.map(({ id }) => id));
      const after = await step(before.map(({ difference }) => difference));
      const changed = before.flatMap(({ id, difference }, index) =>
        after[index] === difference ? [] : [{ id, difference: after[index] }],
      );
      if (changed.length === 0) continue;
      for (const { id } of changed) this.known.delete(id);
      await locked(async (transaction) => {
        const gone = changed.filter(({ difference }) => !difference).map(({ id }) => id);
        await deleteDifferences(transaction, gone);
        await replaceDifferences(
          transaction,
          changed.flatMap(({ id, difference }) => (difference ? [{ id, difference }] : [])),
        );
        await transaction.run.update({
          where: { id: runId },
          data: { discarded: { increment: gone.length } },
          select: { id: true },
        });
      });
    }
  }

  async explain(
    runId: string,
    slices: Recorded['slices'],
    find: (recorded: Recorded) => Promise<Findings>,
  ): Promise<StoredFindings> {
    let ids: string[] = [];
    const findings = await find({
      slices,
      each: async (visit) => void (ids = await this.each(runId, visit)),
    });
    return { ...findings, ids };
  }

  /** Returns the ids of those that it visited, in that order. */
  private async each(
    runId: string,
    visit: (difference: Difference, slice: number) => void,
  ): Promise<string[]> {
    const listed = await store().$queryRaw<{ id: string; section: number; size: number }[]>`
      SELECT id, section, octet_length(body) AS size FROM "Difference" WHERE "runId" = ${runId} ORDER BY section, position`;
    const visited: string[] = [];
    for (const page of inReadBatches(listed, ({ size }) => size, REVISED_AT_ONCE, REVISED_BYTES)) {
      const read = new Map(
        (await this.read(page.map(({ id }) => id))).map((entry) => [entry.id, entry.difference]),
      );
      for (const { id, section } of page) {
        const difference = read.get(id);
        if (!difference) continue;
        visit(difference, section);
        visited.push(id);
      }
    }
    return visited;
  }

  private async read(ids: string[]): Promise<Entry[]> {
    const remembered = ids.flatMap((id) =>
      [this.known.get(id)].filter((found) => found !== undefined).map((difference) => ({ id, difference })),
    );
    if (remembered.length === ids.length) return remembered;
    const rows = await store().$queryRaw<{ id: string; body: string; locator: string | null }[]>`
      SELECT id, body, locator FROM "Difference" WHERE id = ANY(${ids.filter((id) => !this.known.has(id))}::text[])`;
    return [...remembered, ...rows.map((row) => ({ id: row.id, difference: readDifference(row) }))];
  }
}
