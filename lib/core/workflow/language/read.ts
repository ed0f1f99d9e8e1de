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

/** What sets one kind of file apart. */
interface Reading {
  /** The subject of a sentence about the whole file. */
  whole: string;
  /** Whether a key with nothing after it counts as not given. */
  skipsBlanks?: boolean;
  unknownKey(offset: number, key: string, known: string[], schema: z.core.$ZodType): void;
}

/** Plain data for the schema to check. A value of the wrong kind becomes one that the schema refuses. */
function toData(tree: Tree, wrapped: z.core.$ZodType, reading: Reading): unknown {
  const schema = unwrap(wrapped);
  if (tree.kind === 'scalar') return tree.text === null ? null : readScalar(tree.text, schema);
  if (tree.kind === 'list')
    return schema instanceof z.ZodArray
      ? tree.items.map((item) => toData(item, schema.element, reading))
      : [];
  if (schema instanceof z.ZodMap || schema instanceof z.ZodRecord) {
    const pairs = [...tree.members].map(
      ([key, { value }]) => [key, toData(value, schema.valueType, reading)] as const,
    );
    return schema instanceof z.ZodMap ? new Map(pairs) : Object.fromEntries(pairs);
  }
  if (!(schema instanceof z.ZodObject)) return {};

  const shape: z.ZodRawShape = schema.shape;
  const data: Record<string, unknown> = {};
  for (const [key, { keyOffset, value }] of tree.members) {
    const field = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (field) {
      const read = toData(value, field, reading);
      if (read !== null || !reading.skipsBlanks || field instanceof z.ZodNullable) data[key] = read;
    } else reading.unknownKey(keyOffset, key, Object.keys(shape), wrapped);
  }
  return data;
}

const EXPECTED: Record<string, string> = {
  object: 'keys with values, such as "key: value"',
  map: 'keys with values, such as "key: value"',
  record: 'keys with values, such as "key: value"',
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

function subjectOf(path: Path, whole: string): string {
  const last = path.at(-1);
  if (last === undefined) return whole;
  return typeof last === 'number'
    ? `This item of ${subjectOf(path.slice(0, -1), whole)}`
    : quoted(String(last));
}

export function readTree<T>(
  tree: Tree,
  schema: z.ZodType<T>,
  findings: Findings,
  reading: Reading,
): T | undefined {
  const parsed = schema.safeParse(toData(tree, schema, reading), { error: explain });
  for (const { path, message } of parsed.error?.issues ?? [])
    findings.error(offsetAt(tree, path), `${subjectOf(path, reading.whole)} ${message}.`);
  return parsed.data;
}

export function readFile(tree: Tree, findings: Findings): WorkflowFile | undefined {
  return readTree(tree, fileSchema, findings, {
    whole: 'A workflow',
    skipsBlanks: true,
    unknownKey(offset, key, known, schema) {
      if (schema !== fileSchema || !key.startsWith(FREE_PREFIX))
        findings.warn(offset, describeUnknownKey(key, known));
    },
  });
}
