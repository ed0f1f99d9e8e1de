import { plain } from '../terminal';
import type { Check, Results, Subject, Timed } from './results';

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

function totalsOf(checks: Check[], { startedAt, endedAt }: Timed): Record<string, number> {
  const count = (kind: Check['state']): number => checks.filter(({ state }) => state === kind).length;
  const time = startedAt && endedAt ? (Date.parse(endedAt) - Date.parse(startedAt)) / 1000 : 0;
  return {
    tests: checks.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
    time,
  };
}

function suiteOf(subject: Subject): string[] {
  const { checks, notes } = subject;
  const toXml = ({ name, state, message, lines }: Check): string => {
    const body =
      state === 'passed' ? '' : `${open(state, { message })}${lines.map(escape).join('\n')}</${state}>`;
    return `    ${open('testcase', { classname: subject.name, name })}${body}</testcase>`;
  };
  return [
    `  ${open('testsuite', { name: subject.name, ...totalsOf(checks, subject) })}`,
    ...checks.map(toXml),
    ...(notes.length > 0 ? [`    <system-out>${notes.map(escape).join('\n')}</system-out>`] : []),
    '  </testsuite>',
  ];
}

export function junitReport(results: Results): string {
  const checks = results.subjects.flatMap((subject) => subject.checks);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    open('testsuites', { name: results.name, ...totalsOf(checks, results) }),
    ...results.subjects.flatMap(suiteOf),
    '</testsuites>\n',
  ].join('\n');
}
