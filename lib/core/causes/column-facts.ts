import { temporalGrain } from '../compare/temporal';
import { typedField } from '../plan/keys';
import type { ColumnPlan, Plan } from '../plan/plan';
import type { Both } from '../side';

/** What a detector must know of a column besides its values. */
export interface ColumnFacts {
  /** Trailing spaces and line endings are not differences, so they must not hide a pattern. */
  lenient: boolean;
  /** The target's declared length. */
  length: number | null;
  zones: Both<string>;
  /** Times that are fewer nanoseconds apart than this are not differences. */
  grain: number;
  /** The significant digits that can be trusted, when either side is a float. */
  floatDigits: number | null;
}

export function factsOf(plan: Plan, column: ColumnPlan): ColumnFacts {
  const target = typedField(plan, 'target', column.target).type;
  const source = column.source === null ? target : typedField(plan, 'source', column.source).type;
  const bits = [source, target].flatMap((type) => (type.kind === 'float' ? [type.bits] : []));
  return {
    lenient: plan.options.comparisonProfile === 'LENIENT',
    length: target.kind === 'text' ? target.length : null,
    zones: plan.zones,
    grain: temporalGrain(source, target, plan.options),
    floatDigits: bits.length === 0 ? null : bits.includes(32) ? 6 : 14,
  };
}
