import { randomUUID } from 'node:crypto';
import { RowproofError } from '../../core/errors';
import { undoOptionsSchema, undoSchema } from '../../core/reconcile/request';
import type { FrozenReconciliation } from '../../core/run/frozen';
import { isActive } from '../../core/run/summary';
import { countOf } from '../../core/wording';
import type { Database } from '../../engine/databases';
import { store } from '../../store/client';
import { enqueue } from '../../store/jobs';
import { databaseOf } from '../connections/connection';
import { byId } from '../inputs';
import { defineOperation, starterOf } from '../operation';
import { freezeEnd } from '../runs/run';
import { interruptedJob } from './interrupted';
import { writesToUndo } from './progress';
import { findReconciliation, frozenJobOf } from './reconciliation';
import { maskingOf, toUndoView } from './view';
import { errorOf, whenEnded } from './wait';

/** The database that was written to, with its connection's present credentials. Undo needs nothing of the source. */
export async function writtenTarget({ ends: { target } }: FrozenReconciliation): Promise<Database> {
  const connection = await store().connection.findUnique({ where: { id: target.id, deletedAt: null } });
  if (connection && freezeEnd(connection).location === target.location) return databaseOf(connection);
  const change = connection ? 'now points at another database. Point it back first' : 'has been deleted';
  throw new RowproofError(
    'CONNECTION_CHANGED',
    `Nothing was undone, because the target connection "${target.name}" ${change}.`,
  );
}

const undoInput = byId.extend(undoOptionsSchema.shape);

export const startUndo = defineOperation({
  name: 'startUndo',
  summary: 'Queue the undo of a reconciliation and answer at once',
  permission: 'reconcile',
  input: undoInput,
  output: undoSchema,
  async run({ id, ...options }, { caller, write }) {
    const original = await findReconciliation(id);
    const masking = await maskingOf(original, caller.role);
    if (original.dryRun)
      throw new RowproofError(
        'CONFLICT',
        'This was a preview. It wrote nothing, so there is nothing to undo.',
      );
    if (isActive(original.status))
      throw new RowproofError('CONFLICT', 'This reconciliation is still running. Undo it when it has ended.');
    if (original.imagesExpired) {
      throw new RowproofError(
        'CONFLICT',
        'This reconciliation can no longer be undone: its before-images have passed their retention.',
      );
    }
    const frozen = frozenJobOf(original);
    await writtenTarget(frozen);

    const { targetKey, entityId } = original;
    const selected = (await writesToUndo(id)).size;
    const consents = Object.entries(options).filter(([, given]) => given);
    const stored = JSON.stringify({
      ...frozen,
      options: { ...frozen.options, ...Object.fromEntries(consents) },
    });
    const summary = `Started to undo ${countOf(selected, 'write')} to "${frozen.layout.tables.target.name}" on "${frozen.ends.target.name}"${consents.map(([name]) => `, with ${name}`).join('')}`;
    const earlier = await interruptedJob({ ...original, undoesId: id, frozen: stored });
    const created = await write(id, summary, async (transaction) => {
      if (earlier) return earlier;
      const data = {
        id: randomUUID(),
        undoesId: id,
        targetKey,
        entityId,
        selected,
        startedBy: starterOf(caller),
      };
      // The run may have been deleted since it was read above.
      const { runId } = await transaction.reconciliation.findUniqueOrThrow({
        where: { id },
        select: { runId: true },
      });
      await enqueue(transaction, [{ kind: 'reconciliation', subjectId: data.id, lane: targetKey }]);
      return transaction.reconciliation.create({
        data: { ...data, runId, frozen: stored, status: 'PENDING' },
      });
    });
    return toUndoView(created, masking);
  },
});

export const undoReconciliation = defineOperation({
  name: 'undoReconciliation',
  summary:
    'Put back what a reconciliation wrote, apart from rows that have changed since, and wait for the result',
  permission: 'reconcile',
  input: undoInput,
  output: undoSchema,
  async run(input, { caller }) {
    const job = await whenEnded((await startUndo(caller, input)).id);
    const result = await toUndoView(job, await maskingOf(job, caller.role));
    if (result.status !== 'FAILED') return result;
    const { restoredCount } = result;
    throw errorOf(result, restoredCount > 0 && `${countOf(restoredCount, 'row')} had been restored`);
  },
});
