/** A database's refusal of a query may quote any value of any table, so it is kept from those under a policy. */
import { restrictableRoles } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import { withholdMessage } from '../../core/access/withheld-message';
import type { RunSummary } from '../../core/run/summary';
import { type Run, store, type Transaction } from '../../store/client';
import { restrictionsOf } from '../connections/connection';
import type { Caller } from '../operation';
import { outdatedRuns } from './outdated';
import { frozenOf, toSummary } from './run';

const QUOTING_CODE = 'QUERY_FAILED';

/** The ids of the connections that withhold anything from one of the roles. */
async function restricting(client: Transaction, roles: readonly Role[]): Promise<string[]> {
  const connections = await client.connection.findMany({
    where: { policy: { not: null } },
    select: { id: true, policy: true },
  });
  return connections.filter((one) => roles.some((role) => restrictionsOf(one, role))).map(({ id }) => id);
}

/** A run's failure, or a skipped row's reason, for a text that reaches every role and leaves the site. */
export async function publicMessage(
  client: Transaction,
  run: Run,
  text: string,
  errorCode: string | null = QUOTING_CODE,
): Promise<string> {
  if (errorCode !== QUOTING_CODE) return text;
  const { source, target } = frozenOf(run).ends;
  const ids = await restricting(client, restrictableRoles);
  return ids.includes(source.id) || ids.includes(target.id) ? withholdMessage(text) : text;
}

/** Whoever started a run reads its failure whole, because the run could read only what they could. */
export async function summariesFor({ email, role }: Caller, runs: Run[]): Promise<RunSummary[]> {
  const outdated = await outdatedRuns(runs);
  const summaries = runs.map((run) => toSummary(run, outdated.has(run.id)));
  const quotes = ({ errorCode, startedBy }: RunSummary): boolean =>
    errorCode === QUOTING_CODE && startedBy !== email;
  const ids = summaries.some(quotes) ? await restricting(store(), [role]) : [];
  return summaries.map((run) =>
    quotes(run) && (ids.includes(run.sourceAgentId) || ids.includes(run.targetAgentId))
      ? { ...run, errorMessage: withholdMessage(run.errorMessage ?? '') }
      : run,
  );
}
