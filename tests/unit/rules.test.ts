import { expect, test } from 'vitest';
import { mysql } from '@/lib/connectors/mysql';
import { postgresql } from '@/lib/connectors/postgresql';
import { markedDataset, tableOver } from '@/lib/core/apps/definition';
import { offeredChecks } from '@/lib/core/rules/checks';
import { dataTypes } from '@/lib/core/rules/data-types';
import { normaliseValue, readOperand } from '@/lib/core/rules/operands';
import { reasonIn } from '@/lib/core/rules/reasons';
import { ruleFieldsSchema } from '@/lib/core/rules/rule';
import { readStatement } from '@/lib/core/sql/statement';

const ORDERED = 'integer decimal percent currency date time date_time';
const TEXTS = 'text long_text email url';

test.each([
  ['required', dataTypes.join(' ')],
  ['unique', `${TEXTS} ${ORDERED} select`],
  ['equals', `${ORDERED} yes_no select`],
  ['greater_than', ORDERED],
  ['matches_pattern', TEXTS],
] as const)('%s is offered on: %s', (check, types) => {
  expect(dataTypes.filter((type) => offeredChecks(type).includes(check)).join(' ')).toBe(types);
});

test.each([
  ['integer', ' +007 ', '7'],
  ['integer', '9007199254740993', '9007199254740993'],
  ['integer', '1.5', undefined],
  ['currency', '-.50', '-0.5'],
  ['decimal', '1,5', undefined],
  ['decimal', '1; DROP', undefined],
  ['date', '2024-02-29', '2024-02-29'],
  ['date', '2026-02-29', undefined],
  ['time', '9:05', '09:05:00'],
  ['time', '24:00', undefined],
  ['date_time', '2026-01-01T08:00:00.500Z', '2026-01-01 08:00:00.5'],
  ['date_time', '2026-01-01 08:00+02', undefined],
  ['yes_no', 'No', 'false'],
  ['select', ' As typed', ' As typed'],
] as const)('as a %s, "%s" is stored as %s', (type, typed, stored) => {
  expect(normaliseValue(type, typed)).toBe(stored);
});

test("a comparison follows its column's type, else the type that it was saved under", () => {
  expect(readOperand('equals', '5', 'integer', 'text')).toEqual({ type: 'integer', value: '5' });
  expect(readOperand('equals', '5', 'text', 'integer')).toEqual({ type: 'integer', value: '5' });
  expect(readOperand('less_than', '0.5', 'yes_no', 'decimal')).toEqual({ type: 'decimal', value: '0.5' });
  expect(readOperand('less_than', '2026-01-01', 'text', undefined)).toMatchObject({ type: 'date' });
  expect(readOperand('less_than', 'abc', 'text', undefined)).toBe('operand_type_mismatch');
});

test("a reason is written in the reader's language, unless its author typed it", () => {
  const finding = { checkType: 'contains', column: 'note', parameter: '$& {column}' } as const;
  expect(reasonIn('de', { ...finding, message: 'note must contain "$& {column}"' })).toBe(
    'note muss „$& {column}“ enthalten',
  );
  expect(reasonIn('es', { ...finding, message: 'My own words' })).toBe('My own words');
});

test('a table over a dataset is marked, but not a grouped one, nor one over SQL', () => {
  const orders = { id: '1', technicalId: 'orders', table: 'orders', key: [], columnTypes: {} };
  const widgets = [tableOver('orders'), { ...tableOver('orders'), groupBy: 'status' }, tableOver('trusted')];
  expect(widgets.map((widget) => markedDataset(widget, [orders]))).toEqual([orders, undefined, undefined]);
});

const leaf = { checkType: 'equals', column: 'qty', parameter: '5' };
const readTree = (tree: object) => ruleFieldsSchema.parse({ checkType: 'condition_tree', tree }).tree;

test.each([
  { op: 'NOT', children: [{ op: 'OR', children: [leaf] }] },
  { operator: 'NOT', conditions: [{ type: 'OR', rules: [leaf] }] },
  { NOT: [{ OR: [leaf] }] },
])('a tree may be spelled %j', (tree) => {
  expect(readTree(tree)).toEqual({ group: 'NOT', children: [{ group: 'OR', children: [leaf] }] });
});

test.each([
  { AND: [leaf], OR: [leaf] },
  { combinator: 'AND', items: [leaf] },
  { op: 'and', children: [leaf] },
  { check: 'equals', column: 'qty', value: 5 },
  { group: 'AND', op: 'OR', children: [leaf] },
  { op: 'XOR', children: [leaf] },
  { ...leaf, value: '6' },
  { ...leaf, negate: true },
])('a tree is not guessed at: %j', (tree) => {
  expect(() => readTree(tree)).toThrow('Unrecognized key');
});

test('a value may be a boolean, or a number that JSON keeps exact', () => {
  const stored = (parameter: unknown) => ruleFieldsSchema.safeParse({ ...leaf, parameter }).data?.parameter;
  expect([false, 0, -1.5, 1e-7, 2 ** 53].map(stored)).toEqual(['false', '0', '-1.5', '0.0000001', undefined]);
});

const read = (sql: string, { rules, lexis } = postgresql) => readStatement(sql, lexis, rules);

test.each([
  ['SELECT EXTRACT(YEAR FROM d), a IS NOT DISTINCT FROM b FROM t, s.u ORDER BY a, b', 't s.u'],
  ['SELECT 1 FROM (a, b JOIN c ON c.order = 1, d) WHERE x IN (SELECT y FROM e)', 'a b c d e'],
  ['WITH a (x, y) AS (SELECT * FROM a), b AS MATERIALIZED (SELECT * FROM a) SELECT * FROM b, c', 'a c'],
  ['WITH RECURSIVE g AS (SELECT 1 UNION ALL SELECT 1 FROM g) SELECT * FROM g', ''],
  ['SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM a) x, a', 'a'],
  ['WITH "A" AS (SELECT 1) SELECT * FROM A', 'A'],
  ["SELECT 'FROM a' -- FROM b\n/* FROM c */ FROM d", 'd'],
])('%s reads the tables: %s', (sql, tables) => {
  const statement = read(sql);
  expect(statement.tables.map((parts) => parts.map(({ text }) => text).join('.')).join(' ')).toBe(tables);
  expect(statement.doubt).toBeUndefined();
});

test('comments are blanked, so the database reads only what was analysed', () => {
  expect(read('SELECT 1 /*!, 2 */ # 3\n, 4;', mysql).sql).toBe(`SELECT 1${' '.repeat(14)}\n, 4`);
  expect(() => read('SELECT 1 /* open')).toThrow('stray');
});

test('INTO is a name only straight after a dot', () => {
  expect(read('SELECT t.into FROM t', mysql).tables).toHaveLength(1);
  expect(() => read('SELECT @a. INTO @b', mysql)).toThrow('uses INTO');
});
