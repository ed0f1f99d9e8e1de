import type { Fix, FixKind } from '../../core/reconcile/decide-fix';
import type { Counts, Difference, DifferenceType, Locator } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import type { Row } from '../../core/values/value';
import type { Stream } from '../batches';

export interface Item {
  id: string;
  type: DifferenceType;
  locator?: Locator;
}

/** The differences to repair. They can be read more than once, and are never held together. */
export interface Items {
  /** There are no more than these. */
  counts: Counts;
  ofType(type: DifferenceType): Stream<Item>;
}

export type Located = Item & { locator: Locator };
/** `asRead` is `before` with the values of the user's expressions, which the session that writes never evaluates. */
export type ItemFix = Fix & { item: Located; asRead?: Row };

/** One target row, whole, as it was before a write and as it was read back. */
export interface Write {
  id: string;
  kind: FixKind;
  before: Row | null;
  after: Row | null;
  /** What still differs after an update of some columns only. */
  remaining?: Difference;
}

/** The writes of one transaction. */
export interface WriteSet {
  /** The target's column at each place of a row. */
  columns: string[];
  writes: Write[];
}

/** An item that ended without a write. Only a dry run reports a kind of fix. */
export type ItemResult = { id: string; result: FixKind | 'resolved' } | Skipped;
export interface Skipped {
  id: string;
  result: 'skipped';
  reason: string;
  key?: Difference['key'];
}

export function skipItem({ id }: { id: string }, reason: string, key?: Skipped['key']): Skipped {
  return { id, result: 'skipped', reason, ...(key && { key }) };
}

/** A write set that gets neither call is in doubt: its commit may or may not have happened. */
export interface Receipt {
  confirm(): Promise<void>;
  discard(): Promise<void>;
}

export interface Journal {
  /** Must be durable when it resolves, since the commit follows. If it fails, the writes are rolled back. `cascadedTo` names other tables that they may change. */
  willCommit(set: WriteSet, cascadedTo: string[]): Promise<Receipt>;
  settle(results: ItemResult[]): Promise<void>;
}

/** How the repair or the undo of one table ended. `index` is its place among those that were given. */
export interface TableResult {
  index: number;
  notices: Notice[];
  /** For a dry run: the first statements that would be run. */
  sql: string[];
}
