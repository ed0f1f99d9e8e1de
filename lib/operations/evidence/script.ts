import { may } from '../../core/access/roles';
import type { RepairOptions } from '../../core/reconcile/request';
import { moment } from '../../core/report/html';
import type { Layout, RunSummary } from '../../core/run/summary';
import { showInvisible } from '../../core/values/changed-span';
import { isNull } from '../../core/values/value';
import { countOf } from '../../core/wording';
import { fixScript } from '../../engine/repair/fix-script';
import type { Caller } from '../operation';
import { itemsOf } from '../reconciliations/reconciliation';
import { maskingFor } from '../runs/masking';
import { findRun, frozenOf, jobOf } from '../runs/run';

const STATEMENTS_PER_CHUNK = 200;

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
): Promise<string[]> {
  const stored = await findRun(run.jobId);
  const frozen = { ...frozenOf(stored), role: caller.role };
  const masking = await maskingFor(frozen, layout, caller.role);
  const items = await itemsOf({ runId: run.jobId, state: 'OPEN' });
  const repair = {
    ...(await jobOf(frozen)),
    layout,
    options,
    items,
    sourceOnly: items,
    capped: stored.capped,
  };
  // Whoever may not reconcile sees no more of a row than the run shows them.
  const { command, statements, counts, leftOut, notices } = await fixScript(
    repair,
    may(caller.role, 'reconcile'),
  );

  const header = [
    `Rowproof fix script for ${layout.tables.target.name} on ${run.targetName} (${run.targetAddress})`,
    `From the run ${run.jobId} of ${moment(run.startedAt)}; rows read again ${moment(new Date().toISOString())} by ${caller.email}.`,
    `${countOf(counts.insert, 'insert')}, ${countOf(counts.update, 'update')} and ${countOf(counts.delete, 'delete')}, in one transaction.`,
    ...(leftOut.length > 0
      ? [
          `INCOMPLETE: ${countOf(leftOut.length, 'difference is', 'differences are')} left out, and listed at the end.`,
        ]
      : []),
    ...(stored.capped ? ['INCOMPLETE: the run stopped at its limit, so more rows may differ.'] : []),
    ...notices.map(({ detail }) => detail),
    '',
    `Run it with: ${command}`,
    'A statement does nothing if its row has changed since, so validate again afterwards.',
    'Rowproof keeps no before-images of a script, and cannot undo it.',
  ];
  const chunks = [`${header.map(comment).join('')}\n`];
  for (let start = 0; start < statements.length; start += STATEMENTS_PER_CHUNK)
    chunks.push(`${statements.slice(start, start + STATEMENTS_PER_CHUNK).join(';\n')};\n`);
  const omissions = leftOut.map(({ key, reason }) => {
    const named = key?.map((value) => (isNull(value) ? 'NULL' : value.value)).join(', ');
    return comment(`Left out${named === undefined ? '' : ` (${named})`}: ${masking.message(reason)}`);
  });
  return omissions.length > 0 ? [...chunks, `\n${omissions.join('')}`] : chunks;
}
