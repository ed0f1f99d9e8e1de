import type { Role } from '../../core/access/roles';
import type { Run } from '../../store/client';
import { type Masking, maskingFor } from './masking';
import { findRun, frozenOf, outcomeOf } from './run';

export interface Result {
  run: Run;
  masking: Masking;
}

/** A run's differences as a role may see them. What an unfinished run has found so far is not a result. */
export async function openResult(jobId: string, role: Role): Promise<Result | undefined> {
  const run = await findRun(jobId);
  const { layout, status } = outcomeOf(run);
  if (!layout || !status.startsWith('COMPLETED')) return undefined;
  return { run, masking: await maskingFor(frozenOf(run), layout, role) };
}
