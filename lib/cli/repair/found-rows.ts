import type { SpillFile } from '../../connectors/shared/spill-file';
import { isOpen } from '../../core/acceptances/marks';
import { entryOf, groupBy } from '../../core/group-by';
import { addCounts, type Counts, type Difference, type DifferenceType } from '../../core/run/difference';
import type { Item, Items } from '../../engine/repair/journal';
import type { Entry, Ledger } from '../../engine/run/ledger';

type Found = Item & Pick<Difference, 'key'>;
type List = DifferenceType | 'accepted source only';

export interface FoundRows extends Items {
  ofType(type: DifferenceType): Iterable<Found[]>;
  /** The accepted ones too. */
  sourceOnly(): Iterable<Found[]>;
  /** The differences that no row's write can mend. */
  ofSchema: string[];
}

/** Keeps the keys of a table's differences on disk, where all tables share one file. Each id starts with `prefix`. */
export async function keepFound(ledger: Ledger, file: SpillFile, prefix: string): Promise<FoundRows> {
  const [counts, ofSchema]: [Counts, string[]] = [{}, []];
  const pages = new Map<List, (() => Buffer)[]>();
  const keep = (list: List, entries: Entry[]): Found[] => {
    const items = entries.map(({ number, difference: { type, key, locator } }) => ({
      id: `${prefix}.${number}`,
      type,
      key,
      locator,
    }));
    if (items.length > 0) entryOf(pages, list, () => []).push(file.put(Buffer.from(JSON.stringify(items))));
    return items;
  };
  function* read(...lists: List[]): Generator<Found[]> {
    for (const fetch of lists.flatMap((list) => pages.get(list) ?? []))
      yield JSON.parse(fetch().toString()) as Found[];
  }
  for await (const entries of ledger.read()) {
    for (const [type, some] of groupBy(entries, ({ difference }) => difference.type)) {
      const open = some.filter(isOpen);
      if (type === 'SCHEMA_MISMATCH')
        ofSchema.push(...open.flatMap(({ difference }) => difference.detail ?? []));
      else addCounts(counts, keep(type, open));
      if (type === 'MISSING_IN_TARGET')
        keep(
          'accepted source only',
          some.filter((entry) => !isOpen(entry)),
        );
    }
  }
  return {
    counts,
    ofSchema,
    ofType: read,
    sourceOnly: () => read('MISSING_IN_TARGET', 'accepted source only'),
  };
}

/** Gives the rows that were skipped their keys. */
export function addKeys(rows: FoundRows, skipped: { id: string; key?: Difference['key'] }[]): void {
  const byId = new Map(skipped.map((row) => [row.id, row]));
  for (const type of byId.size > 0 ? (Object.keys(rows.counts) as DifferenceType[]) : [])
    for (const items of rows.ofType(type))
      for (const { id, key } of items) Object.assign(byId.get(id) ?? {}, { key });
}
