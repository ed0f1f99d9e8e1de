import { expect, test } from 'vitest';
import { junitReport } from '@/lib/cli/reports/junit';
import { resultsOf } from '@/lib/cli/workflow/results';
import { judgeOverall, progressOf, worstOf } from '@/lib/core/workflow/levels/judge-table';
import { workflowVerdict } from '@/lib/core/workflow/verdict';

const run = (status: string, counts: object, rest = {}) => ({
  status,
  paused: false,
  affinity: null,
  counts: { total: 3, passed: 0, failed: 0, errors: 0, unchanged: 0, open: 0, ...counts },
  ...rest,
});

test.each([
  ['match', 'All 3 tables passed', run('COMPLETED', { passed: 3 })],
  ['partial', '1 of 3 tables passed', run('COMPLETED', { passed: 1, unchanged: 2 })],
  ['partial', 'Nothing was validated', run('COMPLETED', { unchanged: 3 })],
  ['differ', '1 of 3 tables failed', run('COMPLETED_WITH_WARNINGS', { failed: 1, unchanged: 2 })],
  ['failed', 'No verdict on 1 of 3 tables', run('COMPLETED_WITH_WARNINGS', { passed: 2, errors: 1 })],
  ['stopped', 'Paused with 1 of 3 tables done', run('RUNNING', { passed: 1, open: 2 }, { paused: true })],
  ['active', 'Validating: 2 of 3 tables done', run('RUNNING', { failed: 2, open: 1 })],
])('%s: %s', (tone, headline, execution) => {
  expect(workflowVerdict(execution)).toMatchObject({ tone, headline });
});

test('what checked nothing has not passed', () => {
  for (const results of [[], [null], ['SUCCESS', 'NOT_VALIDATED']]) {
    expect(worstOf(results)).toBe('NOT_VALIDATED');
    expect(judgeOverall(results, [], false)).toBe('FAILURE');
  }
  const unchanged = { state: 'UNCHANGED', rowsResult: 'SUCCESS' };
  expect(progressOf({ rowsResult: 'SUCCESS' }, [unchanged]).rowsResult).toBe('NOT_VALIDATED');
});

test('a JUnit report keeps errors, failures and unvalidated levels apart, and stays well-formed', () => {
  const table = {
    state: 'DONE',
    overall: 'FAILURE',
    notes: [],
    schema: 'WARNING',
    metrics: 'FAILURE',
    rows: 'NOT_VALIDATED',
  };
  const tables = [
    { ...table, position: 0, name: 'a<\u0001&\uD800', error: 'Gone', errorCode: 'QUERY_FAILED' },
  ];
  const xml = junitReport(resultsOf({ ...run('FAILED', { errors: 1 }), name: 'Nightly', tables }, new Map()));
  expect(xml).toContain('<testsuites name="Nightly" tests="4" failures="1" errors="1" skipped="1" time="0">');
  expect(xml).toContain('<testcase classname="a&#60;‹U+0001›&#38;\uFFFD" name="Task"><error message="Gone">');
});
