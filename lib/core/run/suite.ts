/** One way to judge any set of tables that were validated together: by the command line, Validate all, a schedule or a workflow. */
import { z } from 'zod';
import { type RunStatus, runStatuses, runSummarySchema } from './summary';

export interface SuiteCounts {
  total: number;
  /** Tables with differences. */
  failed: number;
  /** Tables with no verdict. */
  errors: number;
}

export const suiteVerdicts = ['PASS', 'FAIL', 'INCOMPLETE'] as const;
export type SuiteVerdict = (typeof suiteVerdicts)[number];

/** Undefined stands for a table that has no run. */
export function countRuns(statuses: readonly (RunStatus | undefined)[]): SuiteCounts {
  const count = (status: RunStatus): number => statuses.filter((one) => one === status).length;
  const [total, failed] = [statuses.length, count('COMPLETED_WITH_WARNINGS')];
  return { total, failed, errors: total - failed - count('COMPLETED') };
}

/** Where nothing was validated, nothing has passed. */
export function suiteVerdict({ total, failed, errors }: SuiteCounts): SuiteVerdict {
  return errors > 0 || total === 0 ? 'INCOMPLETE' : failed > 0 ? 'FAIL' : 'PASS';
}

export function suiteStatus(counts: SuiteCounts): RunStatus {
  if (counts.errors === counts.total) return 'FAILED';
  return suiteVerdict(counts) === 'PASS' ? 'COMPLETED' : 'COMPLETED_WITH_WARNINGS';
}

export const suiteSchema = z
  .object({
    id: z.string(),
    status: z.enum(runStatuses),
    verdict: z
      .enum(suiteVerdicts)
      .nullable()
      .describe(
        'Null until it has ended. INCOMPLETE when a table has no verdict, or one that is out of date',
      ),
    runs: z.array(runSummarySchema),
    entityIdsWithoutRun: z
      .array(z.string())
      .describe('Their turn has not come, or another run of theirs was active'),
    startedBy: z.string(),
    startedAt: z.string(),
  })
  .meta({ id: 'Suite' });
