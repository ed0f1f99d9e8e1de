import { hash } from 'node:crypto';
import { sides } from '../../core/side';
import { inferKeys, inferredKeysSchema } from '../../core/workflow/tables/infer-keys';
import type { Baselines } from '../../engine/workflow/survey-table';
import type { BaselineEntry } from '../../engine/workflow/table-plan';
import { frozenWorkflowOf, planOf } from '../../operations/workflows/workflow';
import { lockName, store, type Transaction } from '../../store/client';
import { documentIn } from '../../store/documents';
import { rangeSchema } from '../../store/run-documents';
import { writerSince } from '../runs/outdate';
import type { OpenTable } from './settle';

const cachedKeys = documentIn('InferredKeys', 'keys', inferredKeysSchema);
const rangeOf = documentIn('WorkflowBaseline', 'range', rangeSchema);

export function baselinesOf(table: OpenTable): Baselines {
  const { workflow } = table;
  const { ends } = frozenWorkflowOf(workflow);
  return {
    earlier: { fingerprint: table.fingerprint, identities: planOf(table)?.identities },
    identity: JSON.stringify([
      workflow.pipelineId,
      sides.map((side) => [ends[side].location, ends[side].timeZone]),
    ]),

    async keysOf(source) {
      const id = hash('sha256', JSON.stringify([ends.source.location, source.schema, source.name]));
      const cached = await store().inferredKeys.findUnique({ where: { id } });
      const inferred = inferKeys(source, cached ? cachedKeys(cached) : undefined);
      const keys = JSON.stringify(inferred);
      if (keys !== cached?.keys)
        await store().inferredKeys.upsert({ where: { id }, create: { id, keys }, update: { keys } });
      return inferred;
    },

    async baselineOf(fingerprint, plan) {
      const entries = await store().workflowBaseline.findMany({
        where: { fingerprint },
        orderBy: { index: 'asc' },
      });
      // A write of Rowproof's own need not move a watermark.
      const written = entries[0] && (await writerSince(store(), entries[0].usedAt, ends, plan.sides));
      return entries.map((entry) => ({ range: rangeOf(entry), probe: written ? null : entry.probe }));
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
  const data = entries.map(({ range, probe }, index) => ({
    fingerprint,
    index,
    range: JSON.stringify(range),
    probe,
  }));
  await transaction.workflowBaseline.createMany({ data });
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
