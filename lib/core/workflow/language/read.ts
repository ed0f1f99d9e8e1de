import { z } from 'zod';
import { describeIssue } from '../../parse-input';
import { fileSchema, FREE_PREFIX, type WorkflowFile } from './file';
import { type Findings, quoted } from './findings';
import { describeUnknownKey, unwrap } from './keys';
import { offsetAt, type Path, type Tree } from './tree';

const NUMBER = /^[+-]?(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** The schema, not YAML's guess, says what a scalar is: 007 stays text where text is wanted. */
function readScalar(text: string, schema: z.core.$ZodType): unknown {
  if (schema instanceof z.ZodBoolean)
    return /^(true|yes|on)$/i.test(text) || (/^(false|no|off)$/i.test(text) ? false : text);
  if (schema instanceof z.ZodNumber) return NUMBER.test(text) ? Number(text.replaceAll('_', '')) : text;
  if (schema instanceof z.ZodEnum)
    return schema.options.find((option) => String(option).toLowerCase() === text.toLowerCase()) ?? text;
  return schema instanceof z.ZodArray && schema.element instanceof z.ZodString ? [text] : text;
}

/** Plain data for the schema to check. A value of the wrong kind becomes one that the schema refuses. */
function toData(tree: Tree, wrapped: z.core.$ZodType, findings: Findings): unknown {
  const schema = unwrap(wrapped);
  if (tree.kind === 'scalar') return tree.text === null ? null : readScalar(tree.text, schema);
  if (tree.kind === 'list')
    return schema instanceof z.ZodArray
      ? tree.items.map((item) => toData(item, schema.element, findings))
      : [];
  if (schema instanceof z.ZodMap)
    return new Map(
      [...tree.members].map(([key, { value }]) => [key, toData(value, schema.valueType, findings)]),
    );
  if (!(schema instanceof z.ZodObject)) return {};

  const shape: z.ZodRawShape = schema.shape;
  const data: Record<string, unknown> = {};
  for (const [key, { keyOffset, value }] of tree.members) {
    const field = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (field) {
      const read = toData(value, field, findings);
      // A key with nothing after it is not given, unless null is a value that it can have.
      if (read !== null || field instanceof z.ZodNullable) data[key] = read;
    } else if (wrapped !== fileSchema || !key.startsWith(FREE_PREFIX)) {
      findings.warn(keyOffset, describeUnknownKey(key, Object.keys(shape)));
    }
  }
  return data;
}

const EXPECTED: Record<string, string> = {
  object: 'keys with values, such as "key: value"',
  map: 'keys with values, such as "key: value"',
  array: 'a list, with "- " before each item',
  string: 'text',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  const given = typeof issue.input === 'string' ? `, not ${quoted(issue.input)}` : '';
  if (issue.code === 'invalid_type' && issue.input !== undefined)
    return `must be ${EXPECTED[issue.expected] ?? issue.expected}${given}`;
  if (issue.code === 'too_small' && !issue.inclusive) return `must be more than ${issue.minimum}`;
  return issue.code === 'invalid_value' ? `${describeIssue(issue)}${given}` : describeIssue(issue);
}

function subjectOf(path: Path): string {
  const last = path.at(-1);
  if (last === undefined) return 'A workflow';
  return typeof last === 'number' ? `This item of ${subjectOf(path.slice(0, -1))}` : quoted(String(last));
}

export function readFile(tree: Tree, findings: Findings): WorkflowFile | undefined {
  const parsed = fileSchema.safeParse(toData(tree, fileSchema, findings), { error: explain });
  for (const { path, message } of parsed.error?.issues ?? [])
    findings.error(offsetAt(tree, path), `${subjectOf(path)} ${message}.`);
  return parsed.data;
}
