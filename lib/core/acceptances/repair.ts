import { describeDifference } from '../compare/compare-row';
import type { Rechecked } from '../compare/key-rows';
import { columnAt } from '../plan/keys';
import type { Plan } from '../plan/plan';
import { type Decision, decideFix, type FixRules, skip } from '../reconcile/decide-fix';
import type { Difference, Locator } from '../run/difference';
import { covers, isAccepted, withMarks } from './marks';

/** A fresh reading of a row keeps what its run had accepted of it, since one row cannot show a cause. */
export function withMarksOf(locator: Locator, fresh: Difference): Difference {
  const kept = locator.accepted ?? [];
  const marks = [...kept, ...(fresh.accepted ?? []).filter(({ column }) => !covers(kept, column))];
  return withMarks({ ...fresh, locator }, marks);
}

/** `decideFix`, which leaves alone what is accepted: a whole row, or some of its cells. */
export function decideUnaccepted(plan: Plan, found: Rechecked, rules: FixRules, locator: Locator): Decision {
  const { finding } = found;
  if (!finding || !(plan.acceptor ?? locator.accepted)) return decideFix(plan, found, rules);
  const now = withMarksOf(locator, describeDifference(plan, finding.type, finding.rows, finding.differing));
  if (isAccepted(now)) return skip('The difference is accepted, so it was left alone.');
  const open = (name: string): boolean => !covers(now.accepted, name) && (rules.columns?.has(name) ?? true);
  const columns = new Set(finding.differing.map(({ name }) => name).filter(open));
  const decision = decideFix(plan, found, { ...rules, columns });
  if (decision.action !== 'write') return decision;
  const accepted = decision.fix.leftAlone.filter(
    ({ name, target }) => covers(now.accepted, name) && !columnAt(plan.reads.target, target).generated,
  );
  return { ...decision, fix: { ...decision.fix, accepted } };
}
