import { bothSides, sides } from '../../side';
import type { ColumnMatch, NormalizationRule, WorkflowObject } from '../workflow';
import type { WorkflowFile } from './file';
import type { Layer } from './layers';

type Rules = Pick<
  WorkflowObject,
  'acceptedTransformations' | 'normalizationRules' | 'customMetrics' | 'customTypes' | 'typeRules'
>;

interface Aimed {
  column?: string;
  columnPattern?: string;
}

function toMatch({ column, columnPattern = '' }: Aimed): ColumnMatch {
  return column === undefined ? { pattern: columnPattern } : { column };
}

/** Within a level, a name comes before a pattern and a pattern before a type; otherwise the file's order holds. */
function mostSpecificFirst<Rule extends Aimed>(rules: readonly Rule[] = []): Rule[] {
  const rank = (rule: Rule): number => (rule.column ? 0 : rule.columnPattern ? 1 : 2);
  return rules.toSorted((a, b) => rank(a) - rank(b));
}

function legacyRules({ validationCustomNormalizations: legacy }: WorkflowFile): NormalizationRule[] {
  return sides.flatMap((side) =>
    (legacy?.[side] ?? [])
      .flatMap((item) => [...item])
      .map(([type, expression]) => ({
        match: { dataType: type.toUpperCase() },
        expressions: bothSides((each) => (each === side ? expression : null)),
        legacy: true,
      })),
  );
}

/** A table's rules add to the workflow's, where its other settings replace them. */
export function resolveRules(file: WorkflowFile, table: Layer, merged: Layer): Rules {
  const levels = [table, file];
  return {
    acceptedTransformations: levels
      .flatMap((level) => [
        level.acceptedTransformations,
        level.validationConfiguration?.acceptedTransformations,
      ])
      .flatMap((rules) => rules ?? [])
      .map(({ sourceValue, targetValue, ...aim }) => ({ match: toMatch(aim), sourceValue, targetValue })),
    normalizationRules: [
      ...levels
        .flatMap((level) => mostSpecificFirst(level.validationCustomNormalizationRules))
        .map(({ dataType, sourceExpression, targetExpression, ...aim }) => ({
          match: dataType === undefined ? toMatch(aim) : { dataType: dataType.toUpperCase() },
          expressions: { source: sourceExpression ?? null, target: targetExpression ?? null },
          legacy: false,
        })),
      ...legacyRules(file),
    ],
    customMetrics: bothSides((side) =>
      (merged.validationCustomMetrics?.[side] ?? []).map(({ datatype, replaceAll, metrics }) => ({
        datatype: datatype.toUpperCase(),
        replaceAll,
        metrics: metrics.map(({ name, metricQuery, metricReturnDatatype }) => ({
          name,
          query: metricQuery?.trim() || null,
          returnDatatype: metricReturnDatatype ?? null,
        })),
      })),
    ),
    customTypes: bothSides((side) =>
      (merged.validationCustomTypes?.[side] ?? [])
        .flatMap((item) => [...item])
        .map(([type, mapsTo]) => ({ type, mapsTo })),
    ),
    typeRules: levels
      .flatMap((level) => mostSpecificFirst(level.validationCustomTypeRules))
      .map(({ sourceType = null, targetType, ...aim }) => ({ match: toMatch(aim), sourceType, targetType })),
  };
}
