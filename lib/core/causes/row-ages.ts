import { at } from '../at';
import { planKeyPart } from '../compare/key-parts';
import { typedField } from '../plan/keys';
import type { Plan } from '../plan/plan';
import type { Difference } from '../run/difference';
import { isNull, type Present, type Value } from '../values/value';
import { DateList } from './date-list';
import type { KeyValues } from './pattern';
import { RowSet } from './row-set';

/** Each costs the target a read of the column. */
const MOST_COLUMNS = 2;

/** Missing rows that are newer than every row of the target, and the earliest of their dates. */
export interface NewerRows {
  rows: RowSet;
  from: KeyValues;
}

interface DateColumn {
  name: string;
  /** The target's field. */
  target: number;
  encode: (value: Present) => string;
  read: (difference: Difference) => Value | undefined;
  values: DateList;
}

/** The dates of the rows that the target lacks. They tell age where the key, such as a UUID, does not. */
export class RowAges {
  private readonly columns: DateColumn[];

  constructor(plan: Plan) {
    const counted = plan.keyParts.length === 1 && at(plan.keyParts, 0).family === 'number';
    const readable = [
      ...plan.keyColumns.map((column, part) => ({
        ...column,
        read: ({ key }: Difference) => key[part]?.[1],
      })),
      ...plan.columns.flatMap(({ name, source, target, replay }, index) =>
        source === null || replay
          ? []
          : [{ name, source, target, read: ({ rows }: Difference) => rows.source?.[index] }],
      ),
    ];
    this.columns = (counted ? [] : readable)
      .flatMap(({ source, ...column }) => {
        const part = planKeyPart({
          source: typedField(plan, 'source', source),
          target: typedField(plan, 'target', column.target),
        });
        return part?.family === 'moment'
          ? [{ ...column, encode: (value: Present) => part.encode(value), values: new DateList() }]
          : [];
      })
      .slice(0, MOST_COLUMNS);
  }

  add(row: number, difference: Difference): void {
    if (difference.type !== 'MISSING_IN_TARGET') return;
    for (const { read, values } of this.columns) {
      const value = read(difference);
      if (value && !isNull(value)) values.add(row, value);
    }
  }

  /** By the column that shows the most such rows. `largest` gives the target's largest value of a field. */
  async newerThan(largest: (field: number) => Promise<Value>): Promise<NewerRows | undefined> {
    let best: NewerRows | undefined;
    for (const { name, target, encode, values } of this.columns) {
      const latest = values.rows.length > (best?.rows.length ?? 1) ? await largest(target) : undefined;
      if (!latest || isNull(latest)) continue;
      const limit = encode(latest);
      const rows = new RowSet();
      let earliest: { value: Present; age: string } | undefined;
      for (const [row, value] of values) {
        const age = encode(value);
        if (age <= limit) continue;
        rows.add(row);
        if (!earliest || age < earliest.age) earliest = { value, age };
      }
      if (earliest && rows.length > (best?.rows.length ?? 1)) best = { rows, from: [[name, earliest.value]] };
    }
    return best;
  }
}
