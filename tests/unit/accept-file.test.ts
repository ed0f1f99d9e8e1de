import { expect, test } from 'vitest';
import { holds } from '@/lib/core/acceptances/entry';
import { readAcceptFile } from '@/lib/core/acceptances/file';
import { acceptFindings } from '@/lib/core/acceptances/findings';
import { withUses } from '@/lib/core/acceptances/uses';
import type { Finding } from '@/lib/core/structure/finding';

const read = (...entries: string[]) =>
  readAcceptFile(`accept:\n${entries.map((entry) => `  - { ${entry} }\n`).join('')}`);

test('a value stays the text that was typed, and an entry knows its line', () => {
  const text =
    '\uFEFFaccept:\r\n  - table: T\r\n    key: { id: 9007199254740993, code: 007, day: 2024-01-05, on: no }\r\n    reason: 12\r\n\r\n  - { kind: view_missing, reason: x, until: 2027-06-30 }';
  expect(readAcceptFile(text)).toEqual([
    {
      id: 'line 2',
      table: 'T',
      key: { id: '9007199254740993', code: '007', day: '2024-01-05', on: 'no' },
      reason: '12',
    },
    { id: 'line 6', kind: 'VIEW_MISSING', reason: 'x', until: '2027-06-30' },
  ]);
  expect(readAcceptFile('accept:')).toEqual([]);
});

test.each([
  ['table: T, colum: a, key: { id: 1 }, reason: r', 'The key "colum" is unknown'],
  ['table: T, column: a', '"reason" is required'],
  ['table: T, column: a, reason: " "', '"reason" must not be empty'],
  ['table: T, column: a, reason: r, until: 2027-02-30', '"until" must be a day of the calendar'],
  ['table: T, column: a, reason: r, until: 06/07/2027', '"until" must be a day of the calendar'],
  ['kind: VIEW, reason: r', '"kind" must be one of .*VIEW_MISSING'],
  ['table: T, reason: r', '"kind" is required, unless'],
  ['column: a, reason: r', '"table" is required with "column"'],
  ['table: T, cause: UNEXPLAINED, reason: r', '"cause" cannot be the unexplained one'],
  ['kind: COLUMN_MISSING, table: T, column: a, reason: r', '"column" does not go with "kind"'],
  ['table: T, key: 5, reason: r', '"key" must be keys with values'],
  // Without the part that is blank, each of these would cover more.
  ['table: T, key: , column: a, reason: r', '"key" must be keys with values'],
  ['table: T, key: {}, column: a, reason: r', '"key" must give the row'],
  ['table: T, key: { id: 1 }, column: , reason: r', '"column" must be text'],
  ['kind: INDEX, object: , reason: r', '"object" must be text'],
])('%s is refused with its line', (entry, message) => {
  expect(() => read('kind: INDEX, reason: r', entry)).toThrow(new RegExp(`^Line 3, column \\d+: ${message}`));
});

test('an entry holds through its last day', () => {
  const at = (time: string) => holds({ until: '2027-06-30' }, new Date(time));
  expect([at('2027-06-30T23:59:59Z'), at('2027-07-01T00:00:00Z')]).toEqual([true, false]);
});

test('a finding is accepted only by its own kind, table and object', () => {
  const findings = [
    ['VIEW_MISSING', null, 'monthly_sales'],
    ['VIEW_MISSING', null, 'daily_sales'],
    ['INDEX', 'InvoiceLine', 'by_day'],
    ['UNIQUE', 'InvoiceLine', 'by_day'],
    ['INDEX', 'track', 'by_day'],
    ['TABLE_MISSING', 'old.notes', 'old.notes'],
  ].map(([kind, table, object]) => ({ kind, table, object, severity: 'FAIL' }) as Finding);
  const entries = read(
    'kind: VIEW_MISSING, object: MONTHLY_SALES, reason: r',
    'kind: VIEW_MISSING, object: daily_sales, reason: r, until: 2001-01-01',
    'kind: INDEX, table: invoice_line, reason: r',
    'kind: INDEX, table: Track, reason: r',
    'kind: TABLE_MISSING, object: notes, reason: r',
  );
  const accepted = acceptFindings(findings, entries, ['Track', 'notes']);
  expect(accepted.findings.map(({ severity }) => severity).join()).toBe(
    'ACCEPTED,FAIL,ACCEPTED,FAIL,FAIL,FAIL',
  );
  expect(
    withUses(entries, [accepted])
      .map(({ state }) => state)
      .join(),
  ).toBe('IN_USE,EXPIRED,IN_USE,UNUSED,UNUSED');
});
