import { isRowproofError } from '../../errors';
import type { Both } from '../../side';
import type { Lexis } from '../../sql/tokens';
import { checkEntrySql } from '../tables/sql-text';
import type { WorkflowObject } from '../workflow';
import type { Findings } from './findings';

/** How a refusal names a piece of SQL, and the keys under which that is written. */
const KEYS: [subject: RegExp, ...keys: string[]][] = [
  [/^The source WHERE/, 'sourceWhereClause', 'whereClause'],
  [/^The target WHERE/, 'targetWhereClause'],
  [/^The \w+Modifier/, 'queryModifiers'],
  [/^The checksum/, 'synchronization'],
  [/^The \w+ normalization/, 'validationCustomNormalizationRules', 'validationCustomNormalizations'],
  [/^The \w+ metric/, 'validationCustomMetrics'],
];

export function checkSql(
  object: WorkflowObject,
  lexes: Both<Lexis>,
  placeOf: (...keys: string[]) => number,
  findings: Findings,
): void {
  try {
    checkEntrySql(object, lexes);
  } catch (error) {
    if (!isRowproofError(error)) throw error;
    const [, ...keys] = KEYS.find(([subject]) => subject.test(error.message)) ?? [];
    findings.error(placeOf(...keys), error.message);
  }
}
