import { headlineOf, verdictTones } from '../../core/evidence/wording';
import { type SuiteVerdict, whyUnproven } from '../../core/run/suite';
import type { Tone } from '../../core/run/verdict';
import type { Finding, FindingKind } from '../../core/structure/finding';
import { said } from '../compare/text-report';
import { MARKS, paint, plain } from '../terminal';
import type { Judged } from './judge';

/** The repair needs these to write to. A constraint, on the other hand, may not hold until the rows are right. */
const BEFORE_REPAIR: FindingKind[] = ['TABLE_MISSING', 'COLUMN_MISSING'];

function line(tone: Tone, subject: string | null, text: string): string {
  const [mark, style] = MARKS[tone];
  return `${paint(style, mark)} ${subject === null ? '' : `${paint('bold', plain(subject))}  `}${text}`;
}

/** It is to be copied and run, so only what would steer a terminal is changed. */
function statementOf({ fixSql }: Finding): string[] {
  return fixSql === null ? [] : [`${fixSql.replace(/[^\P{Cc}\t\n\r]/gu, plain)};`];
}

function mending(open: Finding[], rowsDiffer: boolean): string[] {
  const first = open.filter(({ kind }) => BEFORE_REPAIR.includes(kind));
  const needsRepair = rowsDiffer || first.length > 0 || open.some(({ kind }) => kind === 'SEQUENCE_BEHIND');
  return [
    ...first.flatMap(statementOf),
    ...(needsRepair ? ['-- Repair the rows: rowproof repair SOURCE TARGET --apply --journal FILE'] : []),
    ...open.filter((finding) => !first.includes(finding)).flatMap(statementOf),
  ];
}

/** What blocks the cut-over comes first. */
export function describeSignoff(judged: Judged, warnings: string[]): string {
  const { verdict, findings, unchecked } = judged;
  const having = (wanted: Finding['severity']): Finding[] =>
    findings.filter(({ severity }) => severity === wanted);
  const listed = (tone: Tone, some: Finding[]): string[] =>
    some.map(({ table, object, detail }) => line(tone, table ?? object, said(detail)));
  const runsWith = (wanted: SuiteVerdict): string[] =>
    judged.runs
      .filter((_, index) => judged.tables[index]?.verdict === wanted)
      .flatMap(({ result, lines }) => {
        const doubt = whyUnproven(result);
        return doubt ? [line('failed', result.table, plain(doubt)), ...lines.slice(1)] : lines;
      });
  const differing = runsWith('FAIL');

  const sections = {
    'Blocks the cut-over': [
      ...unchecked.map(({ table, detail }) => line('failed', table, said(detail))),
      ...runsWith('INCOMPLETE'),
      ...listed('differ', having('FAIL')),
      ...differing,
    ],
    'To mend the target, in this order': mending(having('FAIL'), differing.length > 0),
    Warnings: warnings.map((warning) => line('failed', null, plain(warning))),
    Accepted: listed('partial', having('ACCEPTED')),
    Notes: listed('partial', having('NOTE')),
    'Rows match': runsWith('PASS'),
  };
  const [, style] = MARKS[verdictTones[verdict]];
  return [
    ...Object.entries(sections).flatMap(([title, lines]) =>
      lines.length > 0 ? [paint('bold', title), ...lines, ''] : [],
    ),
    `${paint(style, verdict)}: ${headlineOf(judged)}\n`,
  ].join('\n');
}
