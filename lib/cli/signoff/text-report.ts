import { headlineOf, verdictTones } from '../../core/evidence/wording';
import { type SuiteVerdict, whyUnproven } from '../../core/run/suite';
import type { Tone } from '../../core/run/verdict';
import type { Finding, FindingKind } from '../../core/structure/finding';
import { said } from '../compare/text-report';
import { MARKS, paint, plain } from '../terminal';
import type { SignoffFlags } from './commands';
import type { Judged } from './judge';

/** The repair needs these to write to, and a new table the key of its parent. Other constraints may not hold until the rows are right. */
const BEFORE_REPAIR: FindingKind[] = ['COLUMN_MISSING', 'PRIMARY_KEY', 'TABLE_MISSING'];
const NEED_REPAIR: FindingKind[] = ['COLUMN_MISSING', 'TABLE_MISSING', 'SEQUENCE_BEHIND'];
const OF_COLUMN: FindingKind[] = ['NOT_NULL', 'DEFAULT', 'COLUMN_NARROWER'];
/** Without them, a repair would write what this sign-off accepted or left out. */
const SHAPING_FLAGS = ['accept', 'workflow', 'schema', 'include', 'exclude', 'options'] as const;

function line(tone: Tone, subject: string | null, text: string): string {
  const [mark, style] = MARKS[tone];
  return `${paint(style, mark)} ${subject === null ? '' : `${paint('bold', plain(subject))}  `}${text}`;
}

/** It is to be copied and run, so only what would steer a terminal is changed. */
function statementOf({ fixSql }: Finding): string[] {
  return fixSql === null ? [] : [`${fixSql.replace(/[^\P{Cc}\t\n\r]/gu, plain)};`];
}

function mending({ findings, runs }: Judged, rowsDiffer: boolean, flags: SignoffFlags): string[] {
  // A narrower column is only a note, but a repair cannot write the values that it has cut.
  const widened = findings.filter(
    ({ kind, severity, table, object }) =>
      kind === 'COLUMN_NARROWER' &&
      severity === 'NOTE' &&
      runs.some(
        ({ result }) => result.table === table && result.causes.some(({ column }) => column === object),
      ),
  );
  const open = findings.filter((finding) => finding.severity === 'FAIL' || widened.includes(finding));
  // MySQL restates a whole column, so a later statement about it would make it narrow again.
  const first = open.filter(
    ({ kind, table, object }) =>
      BEFORE_REPAIR.includes(kind) ||
      (OF_COLUMN.includes(kind) && widened.some((one) => one.table === table && one.object === object)),
  );
  const needsRepair = rowsDiffer || open.some(({ kind }) => NEED_REPAIR.includes(kind));
  const same = SHAPING_FLAGS.flatMap((name) => (flags[name] === undefined ? [] : `--${name}`));
  const repair = [
    '-- Repair the rows: rowproof repair SOURCE TARGET --apply --journal FILE',
    ...(same.length > 0 ? [`-- Give it the same ${same.join(', ')} as this sign-off.`] : []),
  ];
  return [
    ...first.flatMap(statementOf),
    ...(needsRepair ? repair : []),
    ...open.filter((finding) => !first.includes(finding)).flatMap(statementOf),
  ];
}

/** What blocks the cut-over comes first. */
export function describeSignoff(judged: Judged, warnings: string[], flags: SignoffFlags): string {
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
    'To mend the target, in this order': mending(judged, differing.length > 0, flags),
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
