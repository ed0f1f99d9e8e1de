import { at } from '../at';
import type { Plan } from '../plan/plan';
import { type Both, bothSides, type Side } from '../side';
import { isSymbol, isWord, type Lexis, tokenize } from '../sql/tokens';
import { isNull, type Row, type Value } from '../values/value';

const KEY = '\0';

/**
 * Whether a source row's key, copied as it is, would still match that row under the run's ordering
 * expressions. They cannot be tried on the written row, because the user's SQL never runs beside a write.
 */
export function keyCopyTest(plan: Plan, lexes: Both<Lexis>): (source: Row) => boolean {
  const tests = plan.keyColumns.map((own, part) => {
    const matched = (side: Side): number => at(plan.reads[side].key, part);
    const forms = bothSides((side) => {
      const { fields } = plan.reads[side];
      const { expression } = at(fields, matched(side)).column;
      return expression ? formOf(expression, at(fields, own[side]).column.name, lexes[side]) : KEY;
    });
    return (source: Row): boolean =>
      forms.source === forms.target ||
      (forms.target === KEY && textOf(at(source, matched('source'))) === textOf(at(source, own.source)));
  });
  return (source) => tests.every((test) => test(source));
}

function textOf(value: Value): string | null {
  return isNull(value) ? null : value.value;
}

/** What an expression does to its key column, leaving out casts, collations and parentheses. */
function formOf(expression: string, column: string, lexis: Lexis): string {
  const parts: string[] = [];
  let depth = 0;
  /** The depth of the type or collation being left out, which runs up to the next operator. */
  let skipping: number | undefined;
  for (const token of tokenize(expression, lexis)) {
    const named = token.kind === 'word' || token.kind === 'name';
    if (isSymbol(token, '(')) depth++;
    if (isSymbol(token, ')')) depth--;
    if (skipping !== undefined && depth >= skipping && (named || depth > skipping || isSymbol(token, ')')))
      continue;
    skipping = isSymbol(token, '::') || isWord(token, 'AS', 'COLLATE') ? depth : undefined;
    if (skipping !== undefined || isSymbol(token, '(', ')') || isWord(token, 'CAST', 'BINARY')) continue;
    const text = named ? token.text.toLowerCase() : token.text;
    parts.push(named && text === column.toLowerCase() ? KEY : text);
  }
  return parts.join(' ');
}
