/** Decides where a target row's bad value came from, by putting the target's rules to the source row. */
import type { Finding, Trace } from '../apps/views';
import type { RuleOutline } from './compile';
import { checksOf, mapChecks, type Rule, treeOf } from './rule';

const CARRIED = 'carried ';

/** The target's rule in the source's column names. Undefined when the source has no such column, or it reads another table. */
export function carriedRule(rule: Rule, sourceNames: ReadonlyMap<string, string>): Rule | undefined {
  const checks = checksOf(treeOf(rule));
  const portable = checks.every(
    ({ checkType, column, columns }) =>
      checkType !== 'exists_in' &&
      [column, ...(columns ?? [])].every((name) => !name || sourceNames.has(name)),
  );
  if (!portable) return undefined;
  return mapChecks({ ...rule, id: CARRIED + rule.id }, ({ column, columns }) => ({
    column: column && sourceNames.get(column),
    columns: columns?.flatMap((name) => sourceNames.get(name) ?? []),
  }));
}

export interface RowVerdict {
  /** The rules that were put to the row. */
  ran: RuleOutline[];
  /** Undefined when the side has no such row. */
  findings: Finding[] | undefined;
}

export function traceFindings(
  source: RowVerdict,
  target: RowVerdict,
  sourceNames: ReadonlyMap<string, string>,
): Trace['findings'] {
  const failed = (ruleId: string): boolean =>
    source.findings?.some((finding) => finding.ruleId === ruleId) ?? false;
  const isOwn = ({ ruleId }: Finding): boolean => !ruleId.startsWith(CARRIED);
  const sameCheck = (own: Finding, other: Finding): boolean =>
    own.checkType === other.checkType &&
    (own.checkType !== 'condition_tree' || own.message === other.message) &&
    own.columns.join() === other.columns.map((name) => sourceNames.get(name)).join();
  const asked = source.ran.map(({ finding }) => finding);

  const traced = (target.findings ?? []).map((finding): Trace['findings'][number] => {
    const carried = asked.filter(({ ruleId }) => ruleId === CARRIED + finding.ruleId);
    const judges =
      carried.length > 0 ? carried : asked.filter((own) => isOwn(own) && sameCheck(own, finding));
    if (judges.some(({ ruleId }) => failed(ruleId))) return { ...finding, origin: 'ALREADY_IN_SOURCE' };
    return { ...finding, origin: judges.length > 0 || !source.findings ? 'AROSE_ON_THE_WAY' : 'UNKNOWN' };
  });
  const untold = (source.findings ?? []).filter(
    (own) =>
      isOwn(own) && !traced.some((other) => other.origin === 'ALREADY_IN_SOURCE' && sameCheck(own, other)),
  );
  return [...traced, ...untold.map((finding) => ({ ...finding, origin: 'ONLY_IN_SOURCE' as const }))];
}
