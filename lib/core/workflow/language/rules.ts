/** The rules that a workflow file can hold, as they are written. */
import { z } from 'zod';
import { quoteAll } from '../../wording';
import { exactValue, mapOf, name, pattern, template } from './values';

function exactlyOne(...keys: string[]): (rule: Record<string, unknown>, context: z.RefinementCtx) => void {
  return (rule, context) => {
    if (keys.filter((key) => rule[key] !== undefined).length !== 1)
      context.addIssue(`needs exactly one of ${quoteAll(keys)}`);
  };
}

export function bySide<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<Record<'source' | 'target', z.ZodOptional<z.ZodArray<Item>>>, z.core.$strict> {
  return z.strictObject({ source: z.array(item).optional(), target: z.array(item).optional() });
}

const columnMatch = {
  column: name.optional().describe('A source column'),
  columnPattern: pattern
    .optional()
    .describe('A pattern that may match anywhere in the name of a source column'),
};

export const acceptedTransformation = z
  .strictObject({ ...columnMatch, sourceValue: exactValue, targetValue: exactValue })
  .superRefine(exactlyOne('column', 'columnPattern'))
  .meta({ id: 'AcceptedTransformation' });

export const normalizationRule = z
  .strictObject({
    ...columnMatch,
    dataType: name.optional().describe('A type name, such as FLOAT'),
    sourceExpression: template.min(1).optional().describe("The source's SQL around {{ col_name }}"),
    targetExpression: template.min(1).optional().describe("The target's SQL around {{ col_name }}"),
  })
  .superRefine(exactlyOne('column', 'columnPattern', 'dataType'))
  .refine(
    (rule) => rule.sourceExpression ?? rule.targetExpression,
    'needs "sourceExpression", "targetExpression" or both',
  )
  .meta({ id: 'NormalizationRule' });

export const legacyNormalization = mapOf(template.min(1));

export const customMetrics = z
  .strictObject({
    datatype: name.describe('A type name, or DEFAULT for every type with no entry'),
    replaceAll: z.boolean().default(false).describe("Drop the type's built-in metrics"),
    metrics: z.array(
      z.strictObject({
        name,
        metricQuery: template
          .nullable()
          .describe('An aggregate over {{ col_name }}; empty removes the metric'),
        metricReturnDatatype: name.optional(),
      }),
    ),
  })
  .meta({ id: 'CustomMetrics' });

export const typeRule = z
  .strictObject({
    ...columnMatch,
    sourceType: name.optional().describe('The rule holds only while the source has this type'),
    targetType: name.describe('The type that the target is meant to have'),
  })
  .superRefine(exactlyOne('column', 'columnPattern'))
  .meta({ id: 'TypeRule' });
