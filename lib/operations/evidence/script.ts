import { may } from '../../core/access/roles';
import type { RepairOptions } from '../../core/reconcile/request';
import { moment } from '../../core/report/html';
import { gapsOf } from '../../core/report/gaps';
import type { Layout, RunSummary } from '../../core/run/summary';
import { showInvisible } from '../../core/values/changed-span';
import { isNull, type Row } from '../../core/values/value';
import { countOf } from '../../core/wording';
import { fixScript } from '../../engine/repair/fix-script';
import type { Caller } from '../operation';
import { itemsOf } from '../reconciliations/reconciliation';
import { maskingFor } from '../runs/masking';
import { refuseRedefined } from '../runs/outdated';
import { findRun, frozenOf, jobOf } from '../runs/run';

/** No name or value can end the comment, since no line break is left in it. */
function comment(text: string): string {
  return `${`-- ${showInvisible(text, false)}`.trimEnd()}\n`;
}

/** The fix script of a run, in pieces. */
export async function scriptOfRun(
  caller: Caller,
  run: RunSummary,
  layout: Layout,
  options: RepairOptions,
): Promise<Iterable<string>> {
  const stored = await findRun(run.jobId);
  const frozen = { ...frozenOf(stored), role: caller.role };
  const masking = await maskingFor(frozen, layout, caller.role);
  await refuseRedefined(stored);
  const repair = {
    ...(await jobOf(frozen)),
    layout,
    options,
    ...(await itemsOf({ runId: run.jobId, state: 'OPEN' })),
    capped: stored.capped,
  };
  // Whoever may not reconcile sees no more of a row than the run shows them.
  const script = await fixScript(repair, may(caller.role, 'reconcile'));
  const { command, statements, counts, leftOut, notices } = script;

  const header = [
    `Rowproof fix script for ${layout.tables.target.name} on ${run.targetName} (${run.targetAddress})`,
    `From the run ${run.jobId} of ${moment(run.startedAt)}; rows read again ${moment(new Date().toISOString())} by ${caller.email}.`,
    `${countOf(counts.insert, 'insert')}, ${countOf(counts.update, 'update')} and ${countOf(counts.delete, 'delete')}, in one transaction.`,
    ...(leftOut.length > 0
      ? [
          `INCOMPLETE: ${countOf(leftOut.length, 'difference is', 'differences are')} left out, and listed at the end.`,
        ]
      : []),
    ...gapsOf(run).map(({ detail }) => `INCOMPLETE: ${detail}`),
    ...notices.map(({ detail }) => detail),
    '',
    `Run it with: ${command}`,
    'A statement does nothing if its row has changed since, so validate again afterwards.',
    'Rowproof keeps no before-images of a script, and cannot undo it.',
  ];
  function omission({ key, reason }: { key?: Row; reason: string }): string {
    const named = key?.map((value) => (isNull(value) ? 'NULL' : value.value)).join(', ');
    return comment(`Left out${named === undefined ? '' : ` (${named})`}: ${masking.message(reason)}`);
  }
  function* chunks(): Generator<string> {
    try {
      yield `${header.map(comment).join('')}\n`;
      for (const some of statements) yield some.map((sql) => `${sql};\n`).join('');
      if (leftOut.length > 0) yield '\n';
      for (const some of leftOut.drain()) yield some.map(omission).join('');
    } finally {
      script.close();
    }
  }
  return chunks();
}
