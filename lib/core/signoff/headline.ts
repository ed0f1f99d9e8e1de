import type { SuiteBrief } from '../run/suite-view';
import { type Verdict, withTolerated } from '../run/verdict';
import type { Scope } from '../structure/scope';
import { countOf, formatCount } from '../wording';
import type { Changes, Totals } from './board';

type Standing = Pick<SuiteBrief, 'status' | 'verdict' | 'outdated'>;

const VERDICTS = {
  PASS: { tone: 'match', label: 'Pass' },
  FAIL: { tone: 'differ', label: 'Fail' },
  INCOMPLETE: { tone: 'failed', label: 'Incomplete' },
} as const;

export function standingOf({ status, verdict, outdated }: Standing): Pick<Verdict, 'tone' | 'label'> {
  if (status === 'CANCELLED') return { tone: 'stopped', label: 'Cancelled' };
  // Only a signed one stays a pass.
  if (verdict === 'PASS' && outdated) return { ...VERDICTS.PASS, tone: 'partial' };
  return verdict
    ? VERDICTS[verdict]
    : { tone: 'active', label: status === 'PENDING' ? 'Pending' : 'Running' };
}

function faultsOf({ differences, findings }: Totals): string {
  return [
    ...(differences > 0 ? [countOf(differences, 'difference')] : []),
    ...(findings.open > 0 ? [countOf(findings.open, 'finding')] : []),
  ].join(' and ');
}

function sentenceOf({ status, verdict, outdated }: Standing, totals: Totals): string {
  const { tables, compared, states } = totals;
  const faults = faultsOf(totals);
  if (status === 'PENDING') return 'Waiting for a worker';
  if (status === 'CANCELLED') return 'The sign-off was cancelled, so there is no verdict';
  if (status === 'FAILED') return 'Incomplete: the databases could not be surveyed';
  if (verdict === null)
    return tables === 0
      ? 'Reading both catalogs'
      : `Compared ${formatCount(compared)} of ${countOf(tables, 'table')}`;
  if (verdict === 'PASS' && outdated) return 'Passed when it was signed off, but is out of date now';
  if (verdict === 'PASS') return `Pass: nothing blocks the cut-over of ${countOf(tables, 'table')}`;
  if (verdict === 'FAIL') return `Fail: not ready to cut over${faults && `, with ${faults}`}`;
  if (outdated) return 'Incomplete: this sign-off is out of date';
  if (tables === 0 && states.unproven === 0) return 'Incomplete: there is no table to compare';
  return `Incomplete: not everything could be checked${faults && `, and the rest has ${faults}`}`;
}

/** The answer to "can we cut over?", for the page and for the event. */
export function signoffHeadline(suite: Standing, totals: Totals): string {
  const limits =
    suite.verdict === 'PASS' && totals.narrowed > 0
      ? `; ${formatCount(totals.narrowed)} compared in part`
      : '';
  return withTolerated(sentenceOf(suite, totals) + limits, totals.toleratedValues, totals.accepted);
}

export function describeChanges(changes: Changes, { differences }: Totals): string {
  const { tablesMended, tablesBroken, differencesBefore, findingsMended, findingsNew, changed } = changes;
  const parts = [
    tablesMended > 0 && countOf(tablesMended, 'table now passes', 'tables now pass'),
    tablesBroken > 0 && countOf(tablesBroken, 'table now blocks', 'tables now block'),
    differences !== differencesBefore &&
      `differences went from ${formatCount(differencesBefore)} to ${formatCount(differences)}`,
    findingsMended > 0 && countOf(findingsMended, 'finding is gone', 'findings are gone'),
    findingsNew > 0 && countOf(findingsNew, 'finding is new', 'findings are new'),
  ];
  return (
    parts.filter(Boolean).join(', ') ||
    (changed > 0 ? `${countOf(changed, 'table')} changed` : 'the counts are the same')
  );
}

/** Empty when it covers everything. */
export function describeScope({ schemas, include, exclude }: Scope): string {
  return Object.entries({ Schemas: schemas, Only: include, Without: exclude })
    .flatMap(([label, names]) => (names.length > 0 ? `${label}: ${names.join(', ')}` : []))
    .join(' · ');
}
