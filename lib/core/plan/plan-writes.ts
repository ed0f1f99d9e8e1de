import { pairColumns } from '../compare/pair-columns';
import { replayOf } from '../entity/replay-function';
import type { RunOptions } from '../run/options';
import type { Both, Side } from '../side';
import type { Column } from '../table';
import type { MappedColumn } from './map-columns';
import type { ColumnPlan, ColumnWrite, PlanSide } from './plan';
import { whyMismatched } from './plan-column';

/** A column whose value cannot be predicted is left to the target's default. */
export function planWrites(
  mapped: MappedColumn[],
  sides: Both<PlanSide>,
  options: RunOptions,
  compared: ColumnPlan[],
  fieldOf: (side: Side, column: Column) => number,
): ColumnWrite[] {
  return mapped.flatMap(({ name, source, target, fieldFunction }) => {
    const replay = fieldFunction && replayOf(fieldFunction);
    const known = fieldFunction ? replay && (source || !replay.readsSource) : source;
    if (!target || target.generated || !known) return [];
    const type = replay?.type ?? source?.type ?? { kind: 'dynamic' };
    const pairing = pairColumns(
      { ...sides.source, type, nullable: true },
      { ...sides.target, type: target.type, nullable: target.nullable },
      options,
    );
    const types = `${source?.nativeType ?? type.kind} against ${target.nativeType}`;
    return {
      name,
      source: source ? fieldOf('source', source) : null,
      target: fieldOf('target', target),
      replay,
      predicted: replay !== undefined,
      compared: compared.some((column) => column.name === name),
      ...(pairing.outcome === 'comparable'
        ? { comparator: pairing.comparator }
        : { mismatch: whyMismatched(name, types, pairing.reason) }),
    };
  });
}
