import { at } from '../at';
import { typedField } from '../plan/keys';
import type { Plan } from '../plan/plan';
import type { Difference } from '../run/difference';
import { type Both, bothSides, otherSide, type Side, sides } from '../side';
import type { Batch } from '../values/batch';
import { fromCount, unitOf } from '../values/epoch';
import { parseMoment } from '../values/moment';
import { readNumber } from '../values/number';
import { isNull, type Row, type Value } from '../values/value';
import { UTC } from '../values/zone';
import { compareRow, describeDifference, expectedValueOf } from './compare-row';
import { Cursor } from './cursor';
import { asTimes } from './epochs';
import { encodeAs, joinKeyParts } from './key-parts';
import { isWritten } from './key-rows';
import { addTolerated, type Tally } from './tally';
import { crossesZones } from './temporal';

/** How far back a row looks for its match among rows that only a tolerance could make equal. */
const LOOK_BACK = 2000;

export interface MultisetKey {
  /** Rows that compare equal always share it. */
  bucket: string;
  /** The bucket, then the columns that have a tolerance, so that near values sort near each other. */
  sort: string;
}

/** `shorten` turns a long text into a short one of fixed length, such as a hash. */
export function multisetKeyOf(
  plan: Plan,
  shorten: (text: string) => string,
): (side: Side, row: Row) => MultisetKey {
  const places = plan.columns.map(({ source, target }): Both<(value: Value) => string> => {
    if (source === null) return bothSides(() => (value) => nearness(value, UTC));
    const own = { source: typedField(plan, 'source', source), target: typedField(plan, 'target', target) };
    const ends = asTimes(own);
    const shifted = crossesZones(ends.source, ends.target);
    return bothSides((side) => {
      const [unit, zone] = [unitOf(own[side].type), shifted ? plan.zones[side] : UTC];
      return (value) =>
        nearness((unit && !isNull(value) && fromCount(value, unit, ends[side].type)) || value, zone);
    });
  });
  return (side, row) => {
    const exact: string[] = [];
    const near: string[] = [];
    const spellings: string[] = [];
    plan.columns.forEach((column, index) => {
      const value = side === 'source' ? expectedValueOf(column, row) : at(row, column.target);
      const { canonical } = column.comparator;
      if (!canonical) return void near.push(at(places, index)[side](value));
      const form = canonical(value);
      exact.push(form);
      // Rows that are the very same must meet first, or they would be counted as tolerated.
      if (column.comparator.tolerates && value.type === 'Text' && value.value !== form)
        spellings.push(value.value);
    });
    const bucket = shorten(JSON.stringify(exact));
    near.push(spellings.length > 0 ? shorten(JSON.stringify(spellings)) : '');
    return { bucket, sort: bucket + joinKeyParts(near) };
  };
}

function nearness(value: Value, zone: string): string {
  if (isNull(value)) return '';
  if (readNumber(value) !== undefined) return encodeAs('number', { ...value, type: 'Decimal' }, zone);
  if (value.type === 'Array') return value.value.replace(/[^\w,.-]/g, '').slice(0, 200);
  return encodeAs(parseMoment(value.value) ? 'moment' : 'clock', value, zone).slice(0, 200);
}

/** Compares two streams, each sorted by `keyOf`, as multisets: every row must find a partner of its own. */
export async function* mergeAsMultisets(
  plan: Plan,
  streams: Both<AsyncIterator<Batch>>,
  keyOf: (side: Side, row: Row) => MultisetKey,
  tally: Tally,
): AsyncGenerator<Difference> {
  const cursors = bothSides((side) => new Cursor(streams[side], plan.reads[side].fields));
  const waiting = bothSides((): Row[] => []);
  let bucket = '';

  async function advance(side: Side): Promise<(MultisetKey & { row: Row }) | undefined> {
    for (let row = await cursors[side].peek(); row; row = await cursors[side].peek()) {
      cursors[side].row++;
      tally.rows[side]++;
      if (isWritten(plan, side, row)) return { ...keyOf(side, row), row };
      tally.excluded++;
    }
    return undefined;
  }
  function pair(source: Row, target: Row): boolean {
    const tolerated: number[] = [];
    if (compareRow(plan, source, target, tolerated).length > 0) return false;
    addTolerated(tally, tolerated);
    return true;
  }
  function takeWaiting(side: Side, row: Row): boolean {
    const others = waiting[otherSide(side)];
    const index = others.findIndex((other) => (side === 'source' ? pair(row, other) : pair(other, row)));
    if (index >= 0) others.splice(index, 1);
    return index >= 0;
  }
  const unmatched = (side: Side, row: Row): Difference =>
    describeDifference(plan, side === 'source' ? 'MISSING_IN_TARGET' : 'MISSING_IN_SOURCE', { [side]: row });

  const [source, target] = await Promise.all(sides.map(advance));
  const heads = { source, target };
  for (;;) {
    const side =
      heads.source && (!heads.target || heads.source.sort <= heads.target.sort) ? 'source' : 'target';
    const head = heads[side];
    if (head?.bucket !== bucket) {
      for (const end of sides) for (const row of waiting[end].splice(0)) yield unmatched(end, row);
    }
    if (!head) return;
    bucket = head.bucket;
    const other = otherSide(side);
    const rival = heads[other]?.bucket === bucket ? heads[other] : undefined;
    if (!takeWaiting(side, head.row)) {
      // An earlier row that is waiting for the other head has the first claim on it.
      if (rival && takeWaiting(other, rival.row)) {
        heads[other] = await advance(other);
        continue;
      }
      if (rival && (side === 'source' ? pair(head.row, rival.row) : pair(rival.row, head.row))) {
        heads[other] = await advance(other);
      } else if (waiting[side].push(head.row) > LOOK_BACK) {
        yield unmatched(side, at(waiting[side].splice(0, 1), 0));
      }
    }
    heads[side] = await advance(side);
  }
}
