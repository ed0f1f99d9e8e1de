import { isAccepted } from '../../core/acceptances/marks';
import { at } from '../../core/at';
import type { Findings } from '../../core/causes/find-causes';
import { RowSet } from '../../core/causes/row-set';
import { entryOf } from '../../core/group-by';
import { IDENTITY_BYTES, type Recurrence, recurrenceMarker } from '../../core/history/recurrence';
import type { Entry } from '../../engine/run/ledger';
import { lensOfRun } from '../../operations/runs/run';
import type { Run } from '../../store/client';
import type { NewGroup } from '../../store/differences/groups';
import { earlierRuns, identityOf, shortened } from '../../store/differences/history';
import { differenceIn } from '../../store/differences/lines';
import { NumberSet } from '../../store/differences/number-set';
import { batchesOfDifferences, type Place } from '../../store/differences/read';

export type StoredEntry = Entry & { id: string };

export async function* readEntries(runId: string, from?: Place): AsyncGenerator<StoredEntry[]> {
  for await (const rows of batchesOfDifferences({ runId }, from && { ...from, number: from.number - 1 }))
    yield rows.map(({ id, section, number, line }) => ({
      id,
      section,
      number,
      difference: differenceIn(line),
    }));
}

/** What is stored of a run's differences as a whole when it ends. */
export interface Listed {
  groups: NewGroup[];
  identities: Uint8Array<ArrayBuffer> | null;
  /** Any that come after it are past the run's limit. */
  last: Place | undefined;
  /** By the id of a row's acceptance, the prints of the values that it covered. */
  sightings: Map<string, string[]>;
}

/** Follows a run's differences as they are confirmed, at a few bytes for each. */
export class Listing {
  private readonly numbers: number[] = [];
  private identities = new Uint8Array();
  private readonly sightings = new Map<string, string[]>();
  private end = 0;
  private last: Place | undefined;

  add(entries: Entry[]): void {
    for (const { section, number, difference } of entries) {
      this.last = { section, number };
      for (const { by, seen } of difference.accepted ?? [])
        if (seen) entryOf(this.sightings, by, () => []).push(seen);
      if (isAccepted(difference)) continue;
      this.numbers.push(number);
      this.end = Math.max(this.end, (number + 1) * IDENTITY_BYTES);
      if (this.end > this.identities.length) {
        const grown = new Uint8Array(this.end * 2);
        grown.set(this.identities);
        this.identities = grown;
      }
      this.identities.set(identityOf(difference), number * IDENTITY_BYTES);
    }
  }

  async *follow(batches: AsyncIterable<Entry[]>): AsyncGenerator<Entry[]> {
    for await (const entries of batches) {
      this.add(entries);
      yield entries;
    }
  }

  /** The rows of `findings` count in the order in which they were added. */
  async conclude(run: Run, findings: Findings | undefined): Promise<Listed> {
    const { numbers, last, sightings } = this;
    const groupOf = (rows: RowSet): Pick<NewGroup, 'found' | 'members'> => {
      const members = new NumberSet();
      for (const row of rows) members.add(at(numbers, row));
      return { found: rows.length, members };
    };
    const groups: NewGroup[] = [];
    for (const { rows, ...body } of findings?.causes ?? [])
      groups.push({ kind: 'cause', body, ...groupOf(rows) });
    for (const { rows, ...body } of findings?.spans ?? [])
      groups.push({ kind: 'span', body, ...groupOf(rows) });
    const { entityId } = run;
    if (!entityId || numbers.length === 0) return { groups, identities: null, last, sightings };

    const identities = this.identities.slice(0, this.end);
    const lens = shortened(lensOfRun(run));
    const mark = await recurrenceMarker(lens, await earlierRuns({ ...run, entityId }, lens), identities);
    const marked = new Map<Recurrence, RowSet>();
    numbers.forEach((number, row) => entryOf(marked, mark(number), () => new RowSet()).add(row));
    for (const [recurrence, rows] of marked)
      groups.push({ kind: 'recurrence', body: { recurrence }, ...groupOf(rows) });
    return { groups, identities, last, sightings };
  }
}
