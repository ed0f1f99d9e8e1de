import { headlineOf } from '../../core/evidence/wording';
import { groupBy } from '../../core/group-by';
import { whyUnproven } from '../../core/run/suite';
import type { Finding, Unchecked } from '../../core/structure/finding';
import { capitalize } from '../../core/wording';
import { subjectOf } from '../compare/subject';
import type { Check, Results, Subject } from '../reports/results';
import type { Judged } from './judge';

/** Views, routines and whatever else is of no one table. */
const DATABASE = '(database)';

function withStructure(subject: Subject, findings: Finding[] = [], unchecked: Unchecked[] = []): Subject {
  const open = findings.filter(({ severity }) => severity === 'FAIL');
  const [first, ...others] = [...unchecked, ...open];
  const check: Check = {
    name: 'Structure',
    state: unchecked.length > 0 ? 'error' : first ? 'failure' : 'passed',
    message: first ? `${first.detail}${others.length > 0 ? ` And ${others.length} more.` : ''}` : '',
    lines: [
      ...unchecked.map(({ detail }) => detail),
      ...open.flatMap(({ detail, fixSql }) => [detail, ...(fixSql ? `${fixSql};`.split('\n') : [])]),
    ],
  };
  const notes = findings
    .filter(({ severity }) => severity !== 'FAIL')
    .map(({ severity, detail }) => `${capitalize(severity.toLowerCase())}: ${detail}`);
  return { ...subject, checks: [check, ...subject.checks], notes: [...notes, ...subject.notes] };
}

export function resultsOf(judged: Judged, warnings: string[]): Results {
  const { verdict, startedAt, endedAt } = judged;
  const nameOf = ({ table }: Finding | Unchecked): string => table ?? DATABASE;
  const idle =
    judged.runs.length === 0 && verdict === 'INCOMPLETE'
      ? [{ table: null, detail: 'No table was compared.' }]
      : [];
  const [findings, unchecked] = [
    groupBy(judged.findings, nameOf),
    groupBy([...judged.unchecked, ...idle], nameOf),
  ];
  const subjects = new Map(
    judged.runs.map(({ result, lines }) => [result.table, subjectOf(result, lines, whyUnproven(result))]),
  );
  for (const name of [...findings.keys(), ...unchecked.keys(), DATABASE])
    if (!subjects.has(name))
      subjects.set(name, { name, checks: [], notes: name === DATABASE ? warnings : [] });
  return {
    name: 'Sign-off',
    verdict,
    headline: [`${capitalize(headlineOf(judged))}.`, ...warnings].join(' '),
    startedAt,
    endedAt,
    subjects: [...subjects].map(([name, one]) => withStructure(one, findings.get(name), unchecked.get(name))),
  };
}
