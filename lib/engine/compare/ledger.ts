import type { KeyRange } from '../../connectors/connector';
import type { Findings, SliceExtent } from '../../core/causes/find-causes';
import type { Tally } from '../../core/compare/tally';
import type { Epochs } from '../../core/plan/epochs';
import type { Counters, Difference } from '../../core/run/difference';
import type { RunOptions } from '../../core/run/options';
import type { Outcome, Phase } from '../../core/run/summary';
import type { Both } from '../../core/side';
import type { TableIdentity } from '../../core/table';

/** A part of both tables that is scanned as one. Bounds are source keys. */
export interface Slice {
  index: number;
  /** Absent when the slice is the whole table. */
  keys?: KeyRange | 'null';
}

/** How a run is divided. It is decided once, so that everyone who takes part agrees. */
export interface Work {
  slices: Slice[];
  /** On the source. */
  estimatedRows: number | null;
  strategy: 'STREAM' | 'DIGEST';
  /** The shape of the plan. A later plan of another shape means that a table was altered. */
  fingerprint: string;
  /** Absent from the work of a run that was begun by an older version. */
  epochs?: Epochs;
  /** Which tables these are, where they are read in more than one query. */
  identities?: Both<TableIdentity | undefined>;
  /** Differences that are known before any row is read. */
  initial: Difference[];
}

export interface Progress {
  phase: Phase;
  /** The outcome as far as it is known. */
  outcome: Outcome;
  estimatedRows: number | null;
}

/** A run's differences once the scan and re-verify are over. */
export interface Recorded {
  slices: SliceExtent[];
  /** Visits every difference in the order of the listing. */
  each(visit: (difference: Difference, slice: number) => void): Promise<void>;
}

/**
 * Where a run keeps its slices and differences: in this process for the command line, in the store
 * for the site. A finished slice is a checkpoint; an unfinished one is scanned again from its start.
 */
export interface Ledger {
  /** How many workers are scanning the run, where there can be several. They share its rate limit. */
  readonly workers?: number;
  /** Calls `divide` unless an earlier attempt at the run already has. */
  begin(divide: () => Promise<Work>): Promise<Omit<Work, 'slices' | 'initial'>>;
  /** A slice that nobody is scanning. `tally` is read while it is scanned, for progress. */
  claim(tally: Tally): Promise<Slice | undefined>;
  /** Keeps differences up to the run's limit. Returns false once there were more. */
  record(slice: Slice, differences: Difference[]): Promise<boolean>;
  finish(slice: Slice, tally: Tally): Promise<void>;
  /** Waits for slices that others are scanning. Undefined when one of them must be claimed again. */
  awaitScan(): Promise<{ tally: Tally; capped: boolean } | undefined>;
  /** Passes every difference through `step`, which returns it, a replacement, or null to discard it. */
  revise(step: (differences: Difference[]) => Promise<(Difference | null)[]>): Promise<void>;
  totals(): Promise<{ counters: Counters; discarded: number }>;
  /** Keeps what `find` makes of the differences. */
  explain(find: (recorded: Recorded) => Promise<Findings>): Promise<void>;
  report(progress: Progress): void;
}

/** Differences are listed by section, then in the order found: schema first, then rows by key, with NULL keys where the run sorts them. */
export function sectionOf(difference: Difference, slice: Slice, { nullKeyMode }: RunOptions): number {
  if (difference.type === 'SCHEMA_MISMATCH') return -2;
  if (difference.type !== 'NULL_KEY') return slice.index;
  return nullKeyMode === 'NULLS_FIRST' ? -1 : 2 ** 30;
}
