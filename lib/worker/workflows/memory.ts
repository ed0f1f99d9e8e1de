import { createHash } from 'node:crypto';
import { sides } from '../../core/side';
import { type InferredKeys, inferKeys } from '../../core/workflow/tables/infer-keys';
import type { Memory } from '../../engine/workflow/survey-table';
import type { BaselineEntry } from '../../engine/workflow/table-plan';
import { frozenWorkflowOf, planOf, type WorkflowHead } from '../../operations/workflows/workflow';
import { fromJson, lockName, store, type Transaction, type WorkflowTable } from '../../store/client';

export function memoryOf(workflow: WorkflowHead, table: WorkflowTable): Memory {
  const { ends } = frozenWorkflowOf(workflow);
  return {
    earlier: { fingerprint: table.fingerprint, identities: planOf(table)?.identities },
    identity: JSON.stringify([
      workflow.pipelineId,
      sides.map((side) => [ends[side].location, ends[side].timeZone]),
    ]),

    async keysOf(source) {
      const id = createHash('sha256')
        .update(JSON.stringify([ends.source.location, source.schema, source.name]))
        .digest('hex');
      const cached = await store().inferredKeys.findUnique({ where: { id } });
      const inferred = inferKeys(source, cached ? fromJson<InferredKeys>(cached.keys) : undefined);
      const keys = JSON.stringify(inferred);
      if (keys !== cached?.keys)
        await store().inferredKeys.upsert({ where: { id }, create: { id, keys }, update: { keys } });
      return inferred;
    },

    async baselineOf(fingerprint) {
      const entries = await store().workflowBaseline.findMany({
        where: { fingerprint },
        orderBy: { index: 'asc' },
      });
      return entries.map(({ range, probe }) => ({ range: fromJson(range), probe }));
    },
  };
}

/** A partition that is about to be validated has no probe, and gets one only by passing. */
export async function replaceBaseline(
  transaction: Transaction,
  fingerprint: string,
  entries: readonly BaselineEntry[],
): Promise<void> {
  await lockName(transaction, `baseline ${fingerprint}`);
  await transaction.workflowBaseline.deleteMany({ where: { fingerprint } });
  await transaction.workflowBaseline.createMany({
    data: entries.map(({ range, probe }, index) => ({
      fingerprint,
      index,
      range: JSON.stringify(range),
      probe,
    })),
  });
}

/** Another workflow may have cut the table anew, so the partition is known by its bounds. */
export async function setProbe(
  transaction: Transaction,
  fingerprint: string,
  range: string,
  probe: string | null,
): Promise<void> {
  await lockName(transaction, `baseline ${fingerprint}`);
  await transaction.workflowBaseline.updateMany({ where: { fingerprint, range }, data: { probe } });
}
