import { once } from 'node:events';
import type { CauseView } from '../../core/causes/cause';
import type { Failure } from '../../core/errors';
import type { Difference } from '../../core/run/difference';
import type { RunOptions } from '../../core/run/options';
import type { Outcome } from '../../core/run/summary';
import type { Entry } from '../../engine/run/ledger';

export interface TableResult extends Outcome {
  jobId: string;
  table: string;
  targetTable: string | null;
  comparisonKey: string[];
  options: RunOptions;
  startedAt: string;
  endedAt: string;
  causes: CauseView[];
}

/** Gives at most so many of a table's open differences, or of its accepted ones. */
export type Listing = (most: number, accepted?: boolean) => AsyncIterable<Difference>;

/** Prints results as they come, so that no more than one table's differences are ever held. */
export interface Report {
  confirmed?(table: string, entries: Entry[]): Promise<void>;
  add(result: TableResult, first: Listing): Promise<void>;
  end(ending: Ending): Promise<void>;
}

/** JSON gets every field that a command adds. */
export interface Ending {
  /** Known only when every table is compared. They are no difference. */
  targetOnlyTables?: string[];
  /** What stopped the command, as opposed to one table. */
  error?: Failure;
  [field: string]: unknown;
}

export async function print(text: string): Promise<void> {
  if (process.stdout.writable && !process.stdout.write(text))
    await once(process.stdout, 'drain').catch(() => undefined);
}
