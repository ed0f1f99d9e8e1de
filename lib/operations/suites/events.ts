import { restrictableRoles } from '../../core/access/policy';
import { signoffHeadline } from '../../core/signoff/headline';
import { matrixOf, totalsOf } from '../../core/signoff/matrix';
import { countOf, formatCount } from '../../core/wording';
import type { Transaction } from '../../store/client';
import { withheldIn } from '../access/withheld';
import { raiseEvent } from '../events/raise';
import { maskingUnder } from './masking';
import { judgeSignoff } from './signoff';
import { findSuite, suiteFailureOf } from './suite';

const ENDINGS = { PASS: 'completed', FAIL: 'differences-found', INCOMPLETE: 'failed' } as const;

/** Call it in the transaction that ends a sign-off. It is the only event of all its tables. */
export async function raiseSignoffEnded(transaction: Transaction, id: string): Promise<void> {
  const suite = await findSuite(id, transaction);
  const { pipelineId } = suite;
  const signoff = await judgeSignoff(suite, transaction);
  const { status, verdict, frozen } = signoff;
  const totals = totalsOf(signoff, matrixOf(signoff));
  const pipeline = await transaction.pipeline.findUnique({ where: { id: pipelineId ?? '' } });
  const failure = suiteFailureOf(suite);
  const restrictions = (await withheldIn(transaction, restrictableRoles)).between(frozen.ends);
  const errorMessage = failure ? maskingUnder(signoff, restrictions).message(failure.message) : undefined;
  const { tables, rowsRead, states, differences, findings, accepted, toleratedValues } = totals;
  await raiseEvent(transaction, {
    type: `gluesync.validation.${ENDINGS[verdict ?? 'INCOMPLETE']}`,
    source: `/suites/${id}`,
    subject: id,
    pipelineId,
    title: `Sign-off${pipeline ? ` of ${pipeline.name}` : ''}. ${signoffHeadline(signoff, totals)}`,
    message:
      errorMessage ??
      `Read ${countOf(rowsRead, 'source row')} in ${countOf(tables, 'table')}. Blocking: ${formatCount(states.blocking)}. Not proven: ${formatCount(states.unproven)}.`,
    link: `/pipelines/${pipelineId}/signoff?suiteId=${id}`,
    data: {
      suiteId: id,
      pipelineId,
      pipelineName: pipeline?.name ?? null,
      status,
      verdict,
      tables: states,
      totalDifferences: differences,
      findings,
      acceptedCount: accepted,
      toleratedValues,
      errorCode: failure?.code,
      errorMessage,
    },
  });
}
