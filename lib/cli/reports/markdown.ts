import { countOf } from '../../core/wording';
import { plain } from '../terminal';
import type { Check, Results } from './results';

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = { table: 30_000, details: 30_000 };
const MOST_IN_A_LINE = 400;

const STATES: Record<Check['state'], string> = {
  error: '⚠️ No verdict',
  failure: '❌ Failed',
  skipped: '➖ Not validated',
  passed: '✅ Passed',
};

const shown = (text: string): string => {
  const characters = [...plain(text)];
  return characters.slice(0, MOST_IN_A_LINE).join('') + (characters.length > MOST_IN_A_LINE ? '…' : '');
};

/** Names and messages come from the databases, and must not become markup. An underscore within a word is none. */
function escape(text: string): string {
  return shown(text).replace(/[\\`*[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])/g, '\\$&');
}

function block(lines: string[]): string {
  const text = lines.map(shown).join('\n');
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}\n${text}\n${fence}`;
}

function fitting(parts: string[], room: number): string[] {
  return parts.filter(({ length }) => (room -= length + 1) >= 0);
}

/** What blocks comes first, so that it is the passes that a long summary leaves out. */
export function markdownReport({ name, verdict, headline, subjects }: Results): string {
  const order = Object.keys(STATES);
  const checks = subjects
    .flatMap((subject) => subject.checks.map((check) => ({ ...check, subject: subject.name })))
    .sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  const rows = fitting(
    checks.map(
      (check) =>
        `| ${[check.subject, check.name, STATES[check.state], check.message].map(escape).join(' | ')} |`,
    ),
    MOST_CHARACTERS.table,
  );
  const details = checks
    .filter(({ state, lines }) => state !== 'passed' && lines.length > 0)
    .map((check) => `\n### ${escape(check.subject)}: ${escape(check.name)}\n\n${block(check.lines)}`);
  const detailed = fitting(details, MOST_CHARACTERS.details);
  const more = (count: number, what: string): string[] =>
    count > 0 ? [`\n… and ${countOf(count, what)}.`] : [];
  return [
    `## ${escape(name)}: ${verdict}\n\n${escape(headline)}\n`,
    '| Table | Check | Result | Detail |\n|---|---|---|---|',
    ...rows,
    ...more(checks.length - rows.length, 'more check'),
    ...detailed,
    ...more(details.length - detailed.length, 'more list'),
    '',
  ].join('\n');
}
