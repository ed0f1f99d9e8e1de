import type { Fix, FixKind } from '../../core/reconcile/decide-fix';
import type { Difference, DifferenceType, Locator } from '../../core/run/difference';
import type { Value } from '../../core/values/value';

export interface Item {
  id: string;
  type: DifferenceType;
  locator?: Locator;
}

export type Located = Item & { locator: Locator };
export type ItemFix = Fix & { item: Located };

/** A target row by column name. */
export type Image = [column: string, value: Value][];

export interface PlannedWrite {
  id: string;
  kind: FixKind;
  before: Image | null;
  written: Image;
}

export type ItemResult =
  /** `remaining` is what still differs after an update of some columns only. */
  | { id: string; result: FixKind; after: Image | null; remaining?: Difference }
  | { id: string; result: 'resolved' }
  | { id: string; result: 'skipped'; reason: string };

export interface Journal {
  /** Must be durable when it resolves: the writes follow. */
  willWrite(writes: PlannedWrite[]): Promise<void>;
  settle(results: ItemResult[]): Promise<void>;
}
