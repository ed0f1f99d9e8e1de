import type { TableResult, WorkflowResult } from '../../core/workflow/results';
import { groupOf, levelLabels, levels, resultLabels } from '../../core/workflow/verdict';
import { plain } from '../terminal';
import type { Findings } from './findings';

interface Case {
  name: string;
  outcome?: { kind: 'failure' | 'error' | 'skipped'; message: string; lines: string[] };
}

/** XML cannot hold control characters or half a surrogate pair at all, not even escaped. */
function escape(text: string): string {
  return plain(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function open(name: string, attributes: Record<string, string | number>): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(String(value))}"`);
  return `<${name}${pairs.join('')}>`;
}

function totalsOf(
  cases: Case[],
  { startedAt, endedAt }: Pick<TableResult, 'startedAt' | 'endedAt'>,
): Record<string, number> {
  const count = (kind: string): number => cases.filter(({ outcome }) => outcome?.kind === kind).length;
  const time = startedAt && endedAt ? (Date.parse(endedAt) - Date.parse(startedAt)) / 1000 : 0;
  return {
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
    time,
  };
}

/** A case for each level that is on. An error is a case of its own, so that it is never taken for a mismatch. */
function casesOf(table: TableResult, findings: Findings | undefined): Case[] {
  const cases = levels.flatMap((level): Case[] => {
    const [name, result, lines] = [levelLabels[level], table[level], findings?.[level] ?? []];
    if (result === null) return [];
    if (result === 'SUCCESS' || result === 'WARNING') return [{ name }];
    const kind = result === 'FAILURE' ? 'failure' : 'skipped';
    return [{ name, outcome: { kind, message: lines[0] ?? table.error ?? resultLabels[result], lines } }];
  });
  if (table.error === null || groupOf(table) !== 'errors') return cases;
  return [
    ...cases,
    {
      name: 'Task',
      outcome: { kind: 'error', message: table.error, lines: [`${table.errorCode}: ${table.error}`] },
    },
  ];
}

function suiteOf(table: TableResult, cases: Case[]): string[] {
  const toXml = ({ name, outcome }: Case): string => {
    const body = outcome
      ? `${open(outcome.kind, { message: outcome.message })}${outcome.lines.map(escape).join('\n')}</${outcome.kind}>`
      : '';
    return `    ${open('testcase', { classname: table.name, name })}${body}</testcase>`;
  };
  return [
    `  ${open('testsuite', { name: table.name, ...totalsOf(cases, table) })}`,
    ...cases.map(toXml),
    ...(table.notes.length > 0 ? [`    <system-out>${table.notes.map(escape).join('\n')}</system-out>`] : []),
    '  </testsuite>',
  ];
}

/** `findings` is by the position of a table. */
export function junitReport(result: WorkflowResult, findings: ReadonlyMap<number, Findings>): string {
  const suites = result.tables.map((table) => ({
    table,
    cases: casesOf(table, findings.get(table.position)),
  }));
  const totals = totalsOf(
    suites.flatMap(({ cases }) => cases),
    result,
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    open('testsuites', { name: result.name, ...totals }),
    ...suites.flatMap(({ table, cases }) => suiteOf(table, cases)),
    '</testsuites>\n',
  ].join('\n');
}
