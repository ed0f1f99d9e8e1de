import { orRefusal } from '../../errors';
import { type Both, otherSide, sides } from '../../side';
import type { Lexis } from '../../sql/tokens';
import { countOf } from '../../wording';
import { checkEntrySql } from '../tables/sql-text';
import type { WorkflowObject } from '../workflow';
import { type Findings, quoted } from './findings';

/** How a refusal names a piece of SQL, and the keys under which that is written. */
const KEYS: [subject: RegExp, ...keys: string[]][] = [
  [/^The source WHERE/, 'sourceWhereClause', 'whereClause'],
  [/^The target WHERE/, 'targetWhereClause'],
  [/^The \w+Modifier/, 'queryModifiers'],
  [/^The checksum/, 'synchronization'],
  [/^The \w+ normalization/, 'validationCustomNormalizationRules', 'validationCustomNormalizations'],
  [/^The \w+ metric/, 'validationCustomMetrics'],
];

/** What shows only once an entry's levels are merged. `placeOf` finds the first of the keys that it has. */
export function checkObject(
  object: WorkflowObject,
  placeOf: (...keys: string[]) => number,
  findings: Findings,
  lexes?: Both<Lexis>,
): void {
  const { validation, synchronization, indexColumns, columnMappings, where } = object;
  if (!validation.schemaValidation && !validation.metricsValidation && !validation.rowValidation)
    findings.error(placeOf('validationConfiguration'), 'Every level is off, so nothing would be validated.');
  if (synchronization.strategy === 'watermark' && synchronization.watermarkColumn === '')
    findings.error(placeOf('synchronization'), 'The strategy "watermark" needs a "watermarkColumn".');

  const { source, target } = indexColumns;
  if (source.length > 0 && target.length > 0 && source.length !== target.length) {
    findings.error(
      placeOf('targetIndexColumnList', 'target_index_column_list'),
      `"targetIndexColumnList" has ${countOf(target.length, 'column')}, but "indexColumnList" has ${source.length}.`,
    );
  }

  const taken = new Set<string>();
  for (const mapping of columnMappings) {
    if (taken.has(mapping.target)) {
      const message = `Two source columns are mapped to ${quoted(mapping.target)}.`;
      findings.error(placeOf('columnMappings', 'columnNameMappings'), message);
    }
    taken.add(mapping.target);
  }

  for (const side of sides) {
    if (where[side] === null || where[otherSide(side)] !== null) continue;
    findings.warn(
      placeOf(`${side}WhereClause`, 'whereClause'),
      `Only the ${side} is filtered, so the sides will be compared on different rows. Add "${otherSide(side)}WhereClause".`,
    );
  }

  const refusal = lexes && orRefusal(() => checkEntrySql(object, lexes));
  if (!refusal) return;
  const [, ...keys] = KEYS.find(([subject]) => subject.test(refusal.message)) ?? [];
  findings.error(placeOf(...keys), refusal.message);
}
