import type { KeyRange } from '../../connectors/connector';
import type { Failure } from '../../core/errors';
import type { PlanSide } from '../../core/plan/plan';
import type { RunSpec } from '../../core/run/spec';
import type { Both } from '../../core/side';
import type { Column } from '../../core/table';
import type { WorkflowObject } from '../../core/workflow/workflow';
import type { Work } from '../run/ledger';
import type { Identities } from '../run/table-guard';
import type { SessionPool } from '../session-pool';

/** What a step of a table's validation needs of whoever takes it: a worker, or the command line. */
export interface Attempt {
  pool(): Promise<SessionPool>;
  signal: AbortSignal;
  /** Makes an error the table's own. What merely interrupted the work is thrown on. */
  failureOf(error: unknown): Failure;
  /** At least those of the workflow's entries whose name holds this one. */
  entriesLike(name: string): Promise<WorkflowObject[]>;
}

/** How one side's partitions are tested for change. */
export type ProbePlan =
  { kind: 'watermark'; columns: Column[] } | { kind: 'checksum' } | { kind: 'expression'; column: Column };

/** All that is decided once for a table, as plain JSON, so that any worker can validate any of its partitions. */
export interface TablePlan {
  spec: RunSpec;
  sides: Both<PlanSide>;
  /** Which tables bore the two names before anything was read. */
  identities?: Identities;
  /** Source columns. Empty when the table is one partition. */
  partitionColumns: string[];
  /** Within the WHERE conditions, when the table was surveyed. */
  rows: Both<number>;
  strategy: Work['strategy'];
  /** Null when every run validates everything. */
  probes: Both<ProbePlan> | null;
}

/** A partition's bounds, and what it held when it last passed. */
export interface BaselineEntry {
  range: KeyRange;
  probe: string | null;
}
