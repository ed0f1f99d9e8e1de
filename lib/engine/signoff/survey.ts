import type { MappedColumn } from '../../core/plan/map-columns';
import type { RunSpec } from '../../core/run/spec';
import type { Both } from '../../core/side';
import type { Finding, Unchecked } from '../../core/structure/finding';
import type { Scope } from '../../core/structure/scope';
import type { TableShape } from '../../core/table';
import type { Access } from '../session-pool';

/** What an entity or a workflow's entry says of a table. */
export type Hint = Pick<RunSpec, 'sourceTable' | 'targetTable' | 'columnMapping'>;

export interface TablePair<H extends Hint = Hint> {
  /** For the run's spec. */
  tables: { sourceTable: string; targetTable: string; ownRowsOnly?: boolean };
  hint?: H;
}

export interface Survey<H extends Hint = Hint> {
  pairs: TablePair<H>[];
  findings: Finding[];
  unchecked: Unchecked[];
}

export function surveyMigration<H extends Hint>(_access: Access, _scope: Scope, _hints: readonly H[]): Promise<Survey<H>> {
  throw new Error('Not built yet');
}

export function pairMigration<H extends Hint>(_access: Access, _scope: Scope, _hints: readonly H[]): Promise<TablePair<H>[]> {
  throw new Error('Not built yet');
}

export function surveyPair(
  _access: Access,
  _tables: Both<TableShape>,
  _columns: readonly MappedColumn[],
  _hints: readonly Hint[],
): Promise<Omit<Survey, 'pairs'>> {
  throw new Error('Not built yet');
}
