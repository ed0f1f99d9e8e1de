import type { Failure } from '../../core/errors';
import { NO_TARGET } from '../../core/workflow/levels/judge-table';
import { withTimeLimit } from '../../engine/compare/time-limit';
import { NoTarget } from '../../engine/workflow/locate';
import type { Access } from '../../engine/workflow/table-plan';
import { lockWorkflow, type WorkflowHead } from '../../operations/workflows/workflow';
import { storable, store, type Transaction } from '../../store/client';
import { failureOf, Superseded, withHeartbeat } from '../heartbeat';
import type { AccessPool } from './access-pool';

/** A queue job. It may pass from a table to one of its partitions and back, which spares a small table the queue. */
export interface Job {
  ticket: string;
  signal: AbortSignal;
  /** Or why the job is given up, in which case no database is asked. */
  via: AccessPool | Failure;
}

export interface TaskError {
  errorCode: string;
  error: string;
}

/** A table or a partition that a job has claimed. */
export interface Claim {
  workflow: WorkflowHead;
  /** The table's time limit, and how much of it earlier jobs have used. */
  time: { seconds: number; usedMs: number };
  /** Whether it is still this attempt's. */
  isHeld: (client: Transaction) => Promise<boolean>;
}

/** Runs `work` on the two databases. An error of theirs is returned; losing the job, or stopping, is thrown. */
export async function attempt(
  { ticket, signal, via }: Job,
  { workflow, time, isHeld }: Claim,
  work: (access: Access, signal: AbortSignal) => Promise<void>,
): Promise<TaskError | undefined> {
  if ('code' in via) return { errorCode: via.code, error: via.message };
  const beat = async (): Promise<void> => {
    if (!(await isHeld(store()))) throw new Superseded();
  };
  try {
    await withHeartbeat(signal, beat, (held) =>
      withTimeLimit(time, held, (stopped) => via.use(workflow, stopped, (access) => work(access, stopped))),
    );
    return undefined;
  } catch (error) {
    if (error instanceof Superseded || signal.aborted) throw error;
    const { code, message } = failureOf(error, ticket);
    return { errorCode: error instanceof NoTarget ? NO_TARGET : code, error: storable(message) };
  }
}

/** Adds a job's time to its table's, but for what a job beside it has added already. */
export async function addWorkedTime(transaction: Transaction, tableId: string, ms: number): Promise<void> {
  await transaction.$executeRaw`
    UPDATE "WorkflowTable" SET
      "workedMs" = "workedMs" + LEAST(${Math.round(ms)}::int, 1000 * EXTRACT(EPOCH FROM clock_timestamp() - "workedUntil")),
      "workedUntil" = clock_timestamp()
    WHERE id = ${tableId}`;
}

/** A worker that was presumed dead, or whose workflow was cancelled, can change nothing. */
export function whileHeld<T>(
  { workflow, isHeld }: Claim,
  change: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  return store().$transaction(async (transaction) => {
    await lockWorkflow(transaction, workflow.id);
    if (!(await isHeld(transaction))) throw new Superseded();
    return change(transaction);
  });
}
