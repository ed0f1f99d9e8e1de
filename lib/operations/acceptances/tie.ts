/** A row is accepted with the values that were seen: in the difference that was chosen, else in its table's last run. */
import type { Acceptance, Subject } from '../../core/acceptances/entry';
import { withMarks } from '../../core/acceptances/marks';
import { typedKeyOf } from '../../core/acceptances/typed-key';
import type { Role } from '../../core/access/roles';
import { invalidField } from '../../core/errors';
import type { Difference } from '../../core/run/difference';
import { type Run, store } from '../../store/client';
import { differenceIn } from '../../store/differences/lines';
import { batchesOfDifferences, type DifferenceFilter } from '../../store/differences/read';
import { found } from '../inputs';
import { openResult } from '../runs/result';
import { frozenOf } from '../runs/run';
import { aboutRun, acceptorFor } from './mark-run';

async function* differencesOf(filter: DifferenceFilter): AsyncGenerator<Difference> {
  for await (const rows of batchesOfDifferences(filter))
    for (const { state, line } of rows)
      if (state === 'OPEN' || state === 'ACCEPTED') yield withMarks(differenceIn(line), []);
}

async function seenIn(run: Run, entry: Acceptance, ids?: string[]): Promise<string[] | undefined> {
  const acceptor = acceptorFor(run, [entry]);
  for await (const difference of differencesOf({ runId: run.id, ids })) {
    const { accepted } = acceptor.mark(difference);
    if (accepted) return accepted.flatMap(({ seen }) => seen ?? []);
  }
  return undefined;
}

/** Undefined when the row did not differ there. The first run that finds it then ties it. `runs` are newest first. */
export async function lastSeen(runs: Run[], entry: Acceptance): Promise<string[] | undefined> {
  for (const run of entry.key ? runs : [])
    if ((await aboutRun(store(), run, [entry])).length > 0)
      return run.emptied ? undefined : seenIn(run, entry);
  return undefined;
}

/** The row of a stored difference. Its key does not pass through the caller, for whom it may be masked. */
export async function rowOfDifference(
  { pipelineId, differenceId: id, column }: { pipelineId: string; differenceId: string; column?: string },
  role: Role,
): Promise<{ run: Run; subject: Subject; seen: string[] }> {
  const row = await store().difference.findUnique({ where: { id, run: { pipelineId, emptied: false } } });
  const { run } = found(row && (await openResult(row.runId, role)), 'difference', id);
  for await (const { key } of differencesOf({ runId: run.id, ids: [id] })) {
    const subject = { table: frozenOf(run).spec.sourceTable, key: typedKeyOf(key), column };
    const seen = await seenIn(run, { ...subject, id, reason: '' }, [id]);
    if (seen) return { run, subject, seen };
  }
  throw invalidField(
    'differenceId',
    `differenceId must name a row that still differs${column ? ` in "${column}"` : ''}, and has a key of its own.`,
  );
}
