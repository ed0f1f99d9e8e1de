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

/** Prints results as they come, so that no more than one table's differences are ever held. */
export interface Report {
  confirmed?(table: string, entries: Entry[]): Promise<void>;
  /** `first` gives at most so many of the table's differences. */
  add(result: TableResult, first: (most: number) => AsyncIterable<Difference>): Promise<void>;
  /** `failure` is one that stopped the command before any table. */
  end(ending: { targetOnlyTables?: string[]; failure?: Failure }): Promise<void>;
}

export async function print(text: string): Promise<void> {
  if (process.stdout.writable && !process.stdout.write(text))
    await once(process.stdout, 'drain').catch(() => undefined);
}
