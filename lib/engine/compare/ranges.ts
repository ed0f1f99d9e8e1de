import type { KeyRange, Selection, Session } from '../../connectors/connector';
import { convertKey, encodeKey, typedField } from '../../core/plan/keys';
import type { Plan } from '../../core/plan/plan';
import { type Both, type Side, sides } from '../../core/side';
import type { Row } from '../../core/values/value';
import type { Slice } from './ledger';

const BLOCKS_PER_SLICE = 20;
/** However small the blocks, a table is cut into no more slices than about this. */
const MOST_SLICES = 2000;

/** Without an index in key order, every range would cost a scan of the whole table. Floats make inexact bounds. */
export function splitsIntoRanges(plan: Plan): boolean {
  return sides.every(
    (side) =>
      plan.order[side] === 'index' &&
      plan.reads[side].key.every((index) => typedField(plan, side, index).type.kind !== 'float'),
  );
}

export function selectionOf(plan: Plan, side: Side, keys: Slice['keys']): Selection {
  if (side === 'source' || keys === undefined || keys === 'null') return { keys };
  return {
    keys: {
      after: keys.after && convertKey(plan, side, keys.after),
      through: keys.through && convertKey(plan, side, keys.through),
    },
  };
}

/**
 * Cuts a range after every `rows` source rows. The cuts are real keys, so skewed and text keys divide
 * evenly. A key that the target cannot hold exactly is no cut: the sides would disagree on where it falls.
 */
export async function* cutRange(
  plan: Plan,
  sessions: Both<Session>,
  whole: KeyRange,
  rows: number,
): AsyncGenerator<KeyRange> {
  const read = plan.reads.source;
  const usable = (key: Row): boolean => {
    const converted = convertKey(plan, 'target', key);
    const exact = encodeKey(plan, 'source', key) === encodeKey(plan, 'target', converted);
    return (
      exact && sessions.source.canBound(read, key) && sessions.target.canBound(plan.reads.target, converted)
    );
  };
  const last = whole.through && encodeKey(plan, 'source', whole.through);
  let { after } = whole;
  for (let span = rows; ;) {
    const through = await sessions.source.keyAt(read, { after, through: whole.through }, span);
    if (!through || encodeKey(plan, 'source', through) === last) break;
    if (usable(through)) {
      yield { after, through };
      after = through;
      span = rows;
    } else {
      span *= 2;
    }
  }
  yield { after, through: whole.through };
}

function rowsPerSlice({ options, reads }: Plan): number {
  return Math.max(
    options.fetchSize * BLOCKS_PER_SLICE,
    Math.ceil((reads.source.table.estimatedRows ?? 0) / MOST_SLICES),
  );
}

/** By the source's statistics. */
export function expectedSlices(plan: Plan): number {
  return splitsIntoRanges(plan)
    ? Math.ceil((plan.reads.source.table.estimatedRows || 1) / rowsPerSlice(plan))
    : 1;
}

export async function divideTable(plan: Plan, sessions: Both<Session>): Promise<Slice[]> {
  if (!splitsIntoRanges(plan)) return [{ index: 0 }];

  const nullable = sides.some((side) =>
    plan.reads[side].key.some((index) => plan.reads[side].fields[index]?.column.nullable),
  );
  const parts: Slice['keys'][] = nullable ? ['null'] : [];
  for await (const range of cutRange(plan, sessions, {}, rowsPerSlice(plan))) parts.push(range);
  return parts.map((keys, index) => ({ index, keys }));
}
