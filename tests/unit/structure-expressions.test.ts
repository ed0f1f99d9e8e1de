import { expect, it } from 'vitest';
import { dialect as mysql } from '@/lib/connectors/mysql/dialect';
import { dialect as postgresql } from '@/lib/connectors/postgresql/dialect';
import { meaningOf, surelyDiffer } from '@/lib/core/structure/expression';
import { readExpression } from '@/lib/core/structure/read-expression';
import { matcherOf } from '@/lib/core/structure/scope';
import { gistOf } from '@/lib/core/structure/text';

const KINDS = { n: 'integer', d: 'decimal', s: 'text', ok: 'boolean', at: 'timestamp' };
const read = (sql: string, { lexis }) =>
  readExpression(sql, lexis, (name) => KINDS[name] && { name, type: { kind: KINDS[name] } });

it.each([
  ['(`n` between -(1) and 5)', "n >= '-1'::integer AND 6 > n", 'same'],
  [
    "(`s` not in (_utf8mb4'a',_utf8mb4'b\\'c'))",
    "s::text <> ALL (ARRAY['b''c'::character varying, 'a']::text[])",
    'same',
  ],
  ['((0 = `ok`) or (`n` is not null))', 'NOT ok OR n IS NOT NULL', 'same'],
  ['!(`d` < 0.00)', 'd >= 0::numeric', 'same'],
  ["(`at` > '2020-01-01')", "at > '2020-01-01 00:00:00'::timestamp without time zone", 'same'],
  ["(`s` like '%@%')", "s ~~ '%@%'::text", 'same'],
  ['curdate()', "('now'::text)::date", 'same'],
  ['(`d` > 0)', 'd >= 1', 'differ'],
  ['(`n` - 1 - `d` > 0)', 'n - (1 - d) > 0', 'differ'],
  ['(`n` > 0 or `d` > 0 and `ok`)', '(n > 0 OR d > 0) AND ok', 'differ'],
  ["(`s` = 'a')", "s = 'A'", 'differ'],
  ['(char_length(`s`) > 3)', 'length(s) > 2', 'differ'],
  ["regexp_like(`s`,'^a')", "s ~ '^a'::text", 'unclear'],
  ['(case when `ok` then `n` end > 0)', 'CASE WHEN ok THEN d END > 0', 'unclear'],
])('%s against %s: %s', (a, b, expected) => {
  const [source, target] = [read(a, mysql), read(b, postgresql)];
  const isSame = meaningOf(source) === meaningOf(target);
  expect(isSame ? 'same' : surelyDiffer(source, target) ? 'differ' : 'unclear').toBe(expected);
});

it('sees through how a definition is printed, but not what it says', () => {
  const gist = (sql: string) => gistOf(sql, postgresql.lexis, 'shop');
  expect(gist('SELECT t.a -- old\n FROM shop.t;')).toBe(gist('select "a" from t'));
  expect(gist("s = ANY (ARRAY['a'::varchar]::text[])")).toBe(gist("s = ANY (ARRAY['a'::varchar::text])"));
  expect(gist("SELECT 'a'")).not.toBe(gist("SELECT 'A'"));
  expect(gist('SELECT a.id FROM a JOIN b ON true')).not.toBe(gist('SELECT b.id FROM a JOIN b ON true'));
});

it('matches a pattern against the whole of a name', () => {
  const names = ['log', 'Log_2024', 'catalog', 'a(b'];
  const matching = (pattern: string) => names.filter((name) => matcherOf(pattern)({ schema: 'old', name }));
  expect(['log', 'log*', '*l?g*4', 'old.c*', 'a(*', 'o*', '*d*'].map(matching)).toEqual([
    ['log'],
    ['log', 'Log_2024'],
    ['Log_2024'],
    ['catalog'],
    ['a(b'],
    [],
    [],
  ]);
});
