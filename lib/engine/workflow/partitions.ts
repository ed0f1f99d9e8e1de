import type { KeyRange, Session } from '../../connectors/connector';
import { isRowproofError } from '../../core/errors';
import { convertKey } from '../../core/plan/keys';
import type { Part, Plan, TableRead } from '../../core/plan/plan';
import { planComparison } from '../../core/plan/plan-comparison';
import { type Both, bothSides, type Side, sides } from '../../core/side';
import type { Field } from '../../core/values/batch';
import type { Row } from '../../core/values/value';
import type { WorkflowObject } from '../../core/workflow/workflow';
import { cutRange, splitsIntoRanges } from '../run/ranges';
import type { TablePlan } from './table-plan';

const MOST_PARTITIONS = 2000;
/** Without an index in their order, each partition costs a scan of the whole table. */
const MOST_UNINDEXED = 100;
const USUAL_ROW_BYTES = 200;

type Planned = Pick<TablePlan, 'spec' | 'sides' | 'partitionColumns'>;

/** A plan whose key is the partition columns, so that it converts and orders their values as it would keys. */
function boundsPlan({ spec, sides: ends, partitionColumns }: Planned): Plan {
  return planComparison(ends, { ...spec, key: partitionColumns, columns: [] });
}

function keyFields({ key, fields }: TableRead): Field[] {
  return key.flatMap((index) => fields[index] ?? []);
}

/** Whether both databases put these columns' values in one order, and exactly. */
export function canPartition(table: Planned): boolean {
  if (table.partitionColumns.length === 0) return false;
  try {
    const { order, reads } = boundsPlan(table);
    return sides.every(
      (side) =>
        order[side] !== 'engine' &&
        keyFields(reads[side]).every(({ column }) => column.type.kind !== 'float'),
    );
  } catch (error) {
    if (isRowproofError(error)) return false;
    throw error;
  }
}

/** A range as each side's reads take it. */
export function partsOf(table: Planned, { after, through }: KeyRange): Both<Part | undefined> {
  if (!after && !through) return { source: undefined, target: undefined };
  const plan = boundsPlan(table);
  const on = (side: Side, key?: Row): Row | undefined =>
    side === 'source' ? key : key && convertKey(plan, side, key);
  return bothSides((side) => ({
    fields: keyFields(plan.reads[side]),
    after: on(side, after),
    through: on(side, through),
  }));
}

/** For a table of `rows` rows. */
export function rowsPerPartition(
  table: Planned,
  { partitionSize: size }: WorkflowObject,
  rows: number,
): number {
  if (table.partitionColumns.length === 0) return Infinity;
  const rowBytes = table.sides.source.table.estimatedRowBytes || USUAL_ROW_BYTES;
  const wanted = 'rows' in size ? size.rows : Math.floor((size.megabytes * 2 ** 20) / rowBytes);
  return Math.max(
    1,
    wanted,
    Math.ceil(rows / (splitsIntoRanges(boundsPlan(table)) ? MOST_PARTITIONS : MOST_UNINDEXED)),
  );
}

/** Whether the source has over `rows` rows in a range, within its WHERE condition. */
export async function holdsMore(
  table: Planned,
  sessions: Both<Session>,
  range: KeyRange,
  rows: number,
): Promise<boolean> {
  return (await sessions.source.keyAt(boundsPlan(table).reads.source, range, rows + 1)) !== undefined;
}

/** Cuts a range of `rows` source rows. The outer ends stay as they are, so an open end takes in any later row. */
export async function cutPartitions(
  table: Planned,
  sessions: Both<Session>,
  whole: KeyRange,
  rows: number,
  size: number,
): Promise<KeyRange[]> {
  const ranges: KeyRange[] = [];
  if (rows <= size) return [whole];
  for await (const range of cutRange(boundsPlan(table), sessions, whole, size)) {
    if (ranges.length + 1 === Math.ceil(rows / size))
      return [...ranges, { ...range, through: whole.through }];
    ranges.push(range);
  }
  return ranges;
}
