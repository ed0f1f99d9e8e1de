import type { z } from 'zod';
import { at } from '../../core/at';
import { RowproofError } from '../../core/errors';
import { MOST_SKIPPED, undoOptionsSchema, undoSchema, type UndoView } from '../../core/reconcile/request';
import type { FrozenReconciliation } from '../../core/run/frozen';
import { sumOf } from '../../core/sum-of';
import { countOf } from '../../core/wording';
import type { Database } from '../../engine/databases';
import { type Reconciliation, store } from '../../store/client';
import { databaseOf } from '../connections/connection';
import { byId, found } from '../inputs';
import { type Caller, defineOperation } from '../operation';
import { freezeEnd } from '../runs/run';
import { findReconciliation, isAlone, repairsOfSuite, targetInWords } from './group';
import { writesToUndo } from './progress';
import { type NewPart, queueJob } from './queue';
import { frozenJobOf } from './reconciliation';
import { maskingsOf, toReconciliationView, toUndoView } from './view';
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

function refuseUndo({ dryRun, endedAt, imagesExpired }: Reconciliation): void {
  const why = [
    dryRun && 'This was a preview. It wrote nothing, so there is nothing to undo.',
    !endedAt && 'This reconciliation is still running. Undo it when it has ended.',
    imagesExpired &&
      'This reconciliation can no longer be undone: its before-images have passed their retention.',
  ].find(Boolean);
  if (why) throw new RowproofError('CONFLICT', why);
}

const undoInput = byId.extend(undoOptionsSchema.shape);

export const startUndo = defineOperation({
  name: 'startUndo',
  summary: 'Queue the undo of a reconciliation and answer at once',
  permission: 'reconcile',
  input: undoInput,
  output: undoSchema,
  async run({ id, ...options }, context) {
    const original = await findReconciliation(id);
    await maskingsOf(original, context.caller.role);
    const consents = Object.entries(options).filter(([, given]) => given);
    const parts: NewPart[] = [];
    for (const part of original.parts) {
      refuseUndo(part);
      const frozen = frozenJobOf(part);
      await writtenTarget(frozen);
      const { runId, targetKey, entityId } = part;
      parts.push({
        undoesId: part.id,
        suiteId: null,
        runId,
        targetKey,
        entityId,
        selected: (await writesToUndo(part.id)).size,
        frozen: JSON.stringify({
          ...frozen,
          options: { ...frozen.options, ...Object.fromEntries(consents) },
        }),
      });
    }
    const writes = countOf(
      sumOf(parts, ({ selected }) => selected),
      'write',
    );
    const summary = `Started to undo ${writes} to ${targetInWords(parts)}${consents.map(([name]) => `, with ${name}`).join('')}`;
    const group = await queueJob(parts, { alone: isAlone(original), subjectId: id, summary }, context);
    return toUndoView(group, id, context.caller.role);
  },
});

/** `before` is how many rows the same request has restored already. */
async function undoAndWait(caller: Caller, input: z.output<typeof undoInput>, before = 0): Promise<UndoView> {
  const group = await whenEnded((await startUndo(caller, input)).id);
  const result = await toUndoView(group, input.id, caller.role);
  if (result.status !== 'FAILED') return result;
  const restored = before + result.restoredCount;
  throw errorOf(result, restored > 0 && `${countOf(restored, 'row')} had been restored`);
}

export const undoReconciliation = defineOperation({
  name: 'undoReconciliation',
  summary:
    'Put back what a reconciliation wrote, apart from rows that have changed since, and wait for the result',
  permission: 'reconcile',
  input: undoInput,
  output: undoSchema,
  run: (input, { caller }) => undoAndWait(caller, input),
});

export const undoSuite = defineOperation({
  name: 'undoSuite',
  summary: 'Undo every reconciliation of a whole suite, the newest first, and wait for the result',
  permission: 'reconcile',
  input: undoInput,
  output: undoSchema,
  async run({ id, ...options }, { caller }) {
    const [newest, ...older] = await repairsOfSuite(id);
    if (!newest) {
      found(await store().suite.findUnique({ where: { id }, select: { id: true } }), 'suite', id);
      throw new RowproofError('CONFLICT', 'This suite has not been reconciled, so there is nothing to undo.');
    }
    const results: UndoView[] = [];
    const total = (name: keyof UndoView & `${string}Count`): number => sumOf(results, (one) => one[name]);
    for (const group of [newest, ...older]) {
      const { endedAt, undoable } = await toReconciliationView(group, caller.role);
      if (group !== newest && endedAt && !undoable) continue;
      results.push(await undoAndWait(caller, { id: group.id, ...options }, total('restoredCount')));
      if (results.at(-1)?.status === 'CANCELLED') break;
    }
    const { status, errorCode, errorMessage, endedAt } = at(results, results.length - 1);
    return {
      ...at(results, 0),
      status,
      errorCode,
      errorMessage,
      endedAt,
      selectedCount: total('selectedCount'),
      restoredCount: total('restoredCount'),
      skippedCount: total('skippedCount'),
      unchangedCount: total('unchangedCount'),
      skipped: results.flatMap(({ skipped }) => skipped).slice(0, MOST_SKIPPED),
      notices: results.flatMap(({ notices }) => notices),
    };
  },
});
