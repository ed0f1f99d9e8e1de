import type { SpillFile } from '../../connectors/shared/spill-file';
import { entryOf, groupBy } from '../../core/group-by';
import { addCounts, type Counts, type Difference, type DifferenceType } from '../../core/run/difference';
import type { Item, Items } from '../../engine/repair/journal';
import type { Ledger } from '../../engine/run/ledger';

type Found = Item & Pick<Difference, 'key'>;

export interface FoundRows extends Items {
  ofType(type: DifferenceType): Iterable<Found[]>;
  /** The differences that no row's write can mend. */
  ofSchema: string[];
}

/** Keeps the keys of a table's differences on disk, where all tables share one file. Each id starts with `prefix`. */
export async function keepFound(ledger: Ledger, file: SpillFile, prefix: string): Promise<FoundRows> {
  const [counts, ofSchema]: [Counts, string[]] = [{}, []];
  const pages = new Map<DifferenceType, (() => Buffer)[]>();
  for await (const entries of ledger.read()) {
    for (const [type, some] of groupBy(entries, ({ difference }) => difference.type)) {
      if (type === 'SCHEMA_MISMATCH') {
        ofSchema.push(...some.flatMap(({ difference }) => difference.detail ?? []));
        continue;
      }
      const items = some.map(({ number, difference: { key, locator } }): Found => ({
        id: `${prefix}.${number}`,
        type,
        key,
        locator,
      }));
      addCounts(counts, items);
      entryOf(pages, type, () => []).push(file.put(Buffer.from(JSON.stringify(items))));
    }
  }
  return {
    counts,
    ofSchema,
    *ofType(type) {
      for (const fetch of pages.get(type) ?? []) yield JSON.parse(fetch().toString()) as Found[];
    },
  };
}

/** Gives the rows that were skipped their keys. */
export function addKeys(rows: FoundRows, skipped: { id: string; key?: Difference['key'] }[]): void {
  const byId = new Map(skipped.map((row) => [row.id, row]));
  for (const type of byId.size > 0 ? (Object.keys(rows.counts) as DifferenceType[]) : [])
    for (const items of rows.ofType(type))
      for (const { id, key } of items) Object.assign(byId.get(id) ?? {}, { key });
}
