import { randomUUID } from 'node:crypto';
import { fromPrisma } from 'pg-boss';
import type { Transaction } from '../../store/client';
import { queue, type QueueName } from '../../store/queue';

/** In order, because the queue hands out jobs of one moment by their ids. */
export function newTickets(count: number): string[] {
  return Array.from({ length: count }, () => randomUUID()).sort();
}

/** Partitions go first, so that tables finish one after another and not all at the end. */
export async function enqueueTickets(
  transaction: Transaction,
  name: QueueName,
  kind: 'table' | 'partition',
  tickets: readonly string[],
): Promise<void> {
  if (tickets.length === 0) return;
  const jobs = tickets.map((id) => ({ id, data: { id }, priority: Number(kind === 'partition') }));
  await (await queue()).insert(name, jobs, { db: fromPrisma(transaction) });
}

/** Queues all that waits under new tickets, which voids any job that is still queued for it. */
export async function enqueueWaiting(
  transaction: Transaction,
  name: QueueName,
  workflowId: string,
): Promise<void> {
  const tables = await transaction.$queryRaw<{ ticket: string }[]>`
    UPDATE "WorkflowTable" SET ticket = gen_random_uuid()::text
    WHERE "workflowId" = ${workflowId} AND state = 'PENDING' RETURNING ticket`;
  const partitions = await transaction.$queryRaw<{ ticket: string }[]>`
    UPDATE "WorkflowPartition" p SET ticket = gen_random_uuid()::text FROM "WorkflowTable" t
    WHERE t.id = p."tableId" AND t."workflowId" = ${workflowId} AND p.state = 'PENDING' RETURNING p.ticket`;
  await enqueueTickets(
    transaction,
    name,
    'table',
    tables.map(({ ticket }) => ticket),
  );
  await enqueueTickets(
    transaction,
    name,
    'partition',
    partitions.map(({ ticket }) => ticket),
  );
}
