import { suiteVerdict } from '../../core/run/suite';
import type { TableResult, WorkflowReport } from '../../core/workflow/results';
import { groupOf, levelLabels, levels, resultLabels, workflowVerdict } from '../../core/workflow/verdict';
import type { Check, Results } from '../reports/results';
import type { Findings } from './findings';

/** A check for each level that is on, and one of its own for an error. */
function checksOf(table: TableResult, findings: Findings | undefined): Check[] {
  const checks = levels.flatMap((level): Check[] => {
    const [name, result, lines] = [levelLabels[level], table[level], findings?.[level] ?? []];
    if (result === null) return [];
    if (result === 'SUCCESS' || result === 'WARNING')
      return [{ name, state: 'passed', message: resultLabels[result], lines }];
    const state = result === 'FAILURE' ? 'failure' : 'skipped';
    return [{ name, state, message: lines[0] ?? table.error ?? resultLabels[result], lines }];
  });
  if (table.error === null || groupOf(table) !== 'errors') return checks;
  const lines = [`${table.errorCode}: ${table.error}`];
  return [...checks, { name: 'Task', state: 'error', message: table.error, lines }];
}

/** `findings` is by the position of a table. */
export function resultsOf(result: WorkflowReport, findings: ReadonlyMap<number, Findings>): Results {
  return {
    ...result,
    verdict: suiteVerdict(result.counts),
    headline: workflowVerdict(result).headline,
    subjects: result.tables.map((table) => ({
      ...table,
      checks: checksOf(table, findings.get(table.position)),
    })),
  };
}
