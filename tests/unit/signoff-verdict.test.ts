import { expect, test } from 'vitest';
import { markdownReport } from '@/lib/cli/reports/markdown';
import { signoffVerdict } from '@/lib/core/run/suite';

const run = (changes = {}) => ({ status: 'COMPLETED', scope: {}, options: {}, notices: [], ...changes });
const skipped = { code: 'COLUMN_SKIPPED', column: 'logo' };
const findings = (...severities) => severities.map((severity) => ({ severity }));

test.each([
  ['PASS', 'notes and accepted findings', [run()], findings('NOTE', 'ACCEPTED'), []],
  ['PASS', 'a column that the user left out', [run({ notices: [skipped] })], [], []],
  ['FAIL', 'a finding', [run()], findings('FAIL'), []],
  ['FAIL', 'an empty target', [], findings('FAIL'), []],
  ['FAIL', 'a row', [run({ status: 'COMPLETED_WITH_WARNINGS' })], [], []],
  ['INCOMPLETE', 'no table', [], findings('ACCEPTED'), []],
  ['INCOMPLETE', 'something unchecked', [run()], findings('FAIL'), [{}]],
  ['INCOMPLETE', 'a table with no run', [run(), undefined], [], []],
  ['INCOMPLETE', 'a count', [run({ scope: { countOnly: true } })], [], []],
  ['INCOMPLETE', 'a limit', [run({ errorCode: 'DIFFERENCE_LIMIT_REACHED' })], [], []],
  ['INCOMPLETE', 'hidden rows', [run({ options: { visibleRowsOnly: true } })], [], []],
  ['INCOMPLETE', 'an outdated run', [run({ outdated: true })], [], []],
  ['INCOMPLETE', 'a column left out unasked', [run({ notices: [{ ...skipped, unasked: true }] })], [], []],
])('%s: %s', (verdict, _, runs, found, unchecked) => {
  expect(signoffVerdict(runs, found, unchecked)).toBe(verdict);
});

test('a Markdown summary fits a comment, keeps what failed, and lets no name become markup', () => {
  const subject = (name, state, lines = []) => ({
    name,
    notes: [],
    checks: [{ name: 'Rows', state, message: '', lines }],
  });
  const passing = Array.from({ length: 2000 }, (_, index) => subject(`table_${index}`, 'passed'));
  const subjects = [...passing, subject('a|<b>\n', 'failure', ['```'])];
  const text = markdownReport({ name: 'Sign-off', verdict: 'FAIL', headline: '', subjects });
  expect(text.length).toBeLessThan(65_536);
  expect(text).toContain('|---|\n| a\\|\\<b\\>↵ | Rows | ❌ Failed |  |\n| table_0 |');
  expect(text).toMatch(/more checks\.[^]*\n````\n```\n````\n/);
});
