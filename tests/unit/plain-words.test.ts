import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { entryInWords } from '@/components/audit/entry-words';
import { asFlags, withFlags } from '@/lib/cli/compare/option-flags';
import { changeInWords } from '@/lib/core/audit';
import { causeLabels, causeNames } from '@/lib/core/causes/cause';
import { messageInWords } from '@/lib/core/events/in-words';
import { askQuestion } from '@/lib/core/files/flags';
import { fileOptionsSchema } from '@/lib/core/files/options';
import { fieldLabel, withFieldNames } from '@/lib/core/plain/fields';
import { plainText } from '@/lib/core/plain/message';
import { controlLabels } from '@/lib/core/plain/phrases';
import { noticeCodes, noticeLabels } from '@/lib/core/run/notice';
import { optionsSchema } from '@/lib/core/run/options';
import { readOperand } from '@/lib/core/rules/operands';
import { typedNumber } from '@/lib/core/typed-number';
import { FLAG, NAME } from '../support/jargon';

const id = randomUUID();

/** Each sentence in the source of a file, with "x" for what is filled in. A schema's description is for programs. */
function messagesIn(path: string): string[] {
  const found: string[] = [];
  (function visit(node: ts.Node) {
    if (ts.isCallExpression(node) && /\.(?:describe|meta)$/.test(node.expression.getText())) return;
    if (ts.isTaggedTemplateExpression(node)) return;
    if (ts.isStringLiteralLike(node)) found.push(node.text);
    if (ts.isTemplateExpression(node))
      found.push(
        [node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join('x'),
      );
    node.forEachChild(visit);
  })(ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true));
  return found.filter((text) => /[a-z] [a-z(]/i.test(text) && !text.startsWith('INSERT '));
}

test('every notice, cause and option has a plain name of its own', () => {
  for (const labels of [
    noticeCodes.map((code) => noticeLabels[code]),
    causeNames.map((cause) => causeLabels[cause]),
    [optionsSchema, fileOptionsSchema]
      .flatMap(({ shape }) => Object.keys(shape))
      .map((name) => controlLabels[name]),
  ]) {
    expect(
      labels.filter((label) => !/^[A-Z][a-z]*\b/.test(label ?? '') && !label?.startsWith('NULL ')),
    ).toEqual([]);
    expect(labels.filter((label) => NAME.test(label))).toEqual([]);
    expect(new Set(labels).size).toBe(labels.length);
  }
});

test('no message keeps the name of an option or a flag on a screen, or the name of an option in the terminal', () => {
  const forPrograms = /core\/(?:errors|plain\/phrases|run\/notice)\.ts/;
  const messages = ['core', 'connectors', 'engine', 'worker', 'operations']
    .flatMap((layer) =>
      readdirSync(`lib/${layer}`, { recursive: true }).map((file) => `lib/${layer}/${file}`),
    )
    .filter((path) => path.endsWith('.ts') && !forPrograms.test(path))
    .filter((path) => NAME.test(readFileSync(path, 'utf8')) || FLAG.test(readFileSync(path, 'utf8')))
    .flatMap(messagesIn)
    .filter((text) => NAME.test(text) || FLAG.test(text));
  expect(messages.length).toBeGreaterThan(20);
  const shown = messages.map((summary) => entryInWords({ summary, changes: [] }));
  expect(shown.filter((text) => NAME.test(text) || FLAG.test(text))).toEqual([]);
  expect(messages.map(withFlags).filter((text) => NAME.test(text) && !text.includes('SUPER_ADMIN'))).toEqual(
    [],
  );
});

test.each([
  [
    'Raise Max runtime (maxRuntimeSeconds), or wait.',
    'Raise “Max runtime (seconds)”, or wait.',
    'Raise --max-runtime-seconds, or wait.',
  ],
  [
    'Or clear Validate key uniqueness.',
    'Or go without “Validate key uniqueness”.',
    'Or go without --validate-key-uniqueness.',
  ],
  ['Give it in Epoch units (epochUnits).', 'Give it in “Epoch units”.', 'Give it in --epoch-unit.'],
  [
    'Or set the keyless option to compare whole rows.',
    'Or set “If there is no key” to compare whole rows.',
    'Or set --keyless to compare whole rows.',
  ],
  [
    'Then pair them with --map; or not.',
    "Then pair them in the entity's mapping; or not.",
    'Then pair them with --map; or not.',
  ],
  [
    askQuestion({ problem: 'Unclear.', row: 1, column: 'a', option: 'dateOrder', choices: [] }),
    'Unclear. Set “Date order”.',
    'Unclear. Set --date-order.',
  ],
  [
    `Names no pipeline: x, and names no pipeline: "${id}".`,
    'Names no pipeline: x, and names a deleted pipeline.',
    'Names no pipeline: x, and names a deleted pipeline.',
  ],
])('%s', (message, onScreen, inTerminal) => {
  expect([plainText(message), withFlags(message)]).toEqual([onScreen, inTerminal]);
});

test.each([
  'Rows were matched by the unique index "by_name" (keyless).',
  'The table has a row with NULL in its key (nullKeyMode), as in strategy=1.',
  'Source: column "Max runtime (maxRuntimeSeconds)" does not exist',
  'No column "when settleSeconds ran out", nor {keyless}.',
  `Target: duplicate key (id)=(${id}), and "${id}" --map`,
  'It is deleted only with allowCascades.',
])("users' own text stays: %s", (message) => {
  expect([plainText(message), withFlags(message)]).toEqual([message, message]);
});

test('an event names the tables that a schedule failed on', () => {
  const message = `Validation of entity ${id} was cancelled. | Validation of entity ${randomUUID()} was cancelled.`;
  expect(messageInWords(message, { failed: [{ id, label: '$& keyless' }] })).toBe(
    'Validation of "$& keyless" was cancelled. | Validation of an entity was cancelled.',
  );
});

test('an audit entry names fields, choices, roles and consents', () => {
  const changes = [
    { field: 'options.stringMode', from: null, to: 'IGNORE_CASE' },
    { field: 'columnMapping.fetchSize', from: 'VIEWER', to: 'keyless' },
    { field: 'maskedColumns.a.b_id', from: 'VIEWER', to: 'VIEWER, OPERATOR' },
    { field: 'chained_events.1.pipeline_id' },
  ];
  expect(
    entryInWords({ summary: `Changed: ${changes.map(changeInWords).join('; ')}`, changes }).split('; '),
  ).toEqual([
    'Changed: “Text” from none to "Ignore letter case"',
    'column mapping of "fetchSize" from "VIEWER" to "keyless"',
    'masked columns of "a.b_id" from "Viewer" to "Viewer, Operator"',
    'chained events 1 pipeline (not shown)',
  ]);
  const said = (summary: string) => entryInWords({ summary, changes: [] });
  expect(said('Added a@example.com as SUPER_ADMIN')).toBe('Added a@example.com as Super Admin');
  expect(said('Previewed "x as VIEWER", with allowCascade, allowReplicaTarget')).toBe(
    'Previewed "x as VIEWER", with “Allow deletes that cascade”, “Allow writing to a replica”',
  );
});

test('a refusal names its fields, and a remedy its flags', () => {
  const fields = { 'options.fetchSize': '', entity_ids: '' };
  const message = 'options.fetchSize is too big. entity_ids must not hold entity_ids x.';
  expect(withFieldNames({ code: 'INVALID_INPUT', message, fields }, fieldLabel)).toBe(
    '“Fetch size” is too big. entity list must not hold entity_ids x.',
  );
  expect(asFlags({ stringMode: 'TRIM_IGNORE_CASE', settleSeconds: 30, keyless: false })).toBe(
    '--string-mode trim-ignore-case --settle-seconds 30 --no-keyless',
  );
});

const REFUSED = undefined;

test.each([
  // Typed; in a field of whole numbers; in one that takes fractions.
  ['15000', 15_000, 15_000],
  [' 15 000 ', 15_000, 15_000],
  ['15\u202f000', 15_000, 15_000],
  ["15'000", 15_000, 15_000],
  ['15_000', 15_000, 15_000],
  ['1,000,000', 1e6, 1e6],
  ['1.000.000', 1e6, 1e6],
  ['10,00,000', 1e6, 1e6],
  ['1,500.25', 1500.25, 1500.25],
  ['1e-6', 1e-6, 1e-6],
  ['15,000', 15_000, REFUSED],
  ['-1,500', -1500, REFUSED],
  ['15.000', REFUSED, 15],
  ...['1,5', '0,001', '15,00', '1,5000', '1.500,25', '1.500.25', '1,000 000', '0x10', '15k', ''].map(
    (text) => [text, REFUSED, REFUSED],
  ),
])('the typed number "%s"', (typed: string, whole, fractional) => {
  expect([typedNumber(typed), typedNumber(typed, { fractions: true })]).toEqual([
    whole ?? typed,
    fractional ?? typed,
  ]);
});

test("a rule's value may be grouped, and stays exact", () => {
  const read = (typed, type) => readOperand('greater_than', typed, type, undefined);
  expect(read('9,007,199,254,740,993', 'integer')).toMatchObject({ value: '9007199254740993' });
  expect(read('15,000.50', 'decimal')).toMatchObject({ value: '15000.5' });
  expect(read('15,000', 'decimal')).toBe('operand_type_mismatch');
});
