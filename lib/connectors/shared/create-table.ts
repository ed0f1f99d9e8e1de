/** Reads what only a table's CREATE statement says. */
import { isSymbol, isWord, type Lexis, type Token } from '../../core/sql/tokens';
import type { Check } from '../../core/structure/inventory';
import { splitList, tokensOf } from './projection';

/** The tokens of each column and constraint. */
export function itemsOf(sql: string, lexis: Lexis): Token[][] {
  const tokens = tokensOf(sql, lexis);
  const inside = tokens.slice(tokens.findIndex((token) => isSymbol(token, '(')) + 1);
  return splitList(inside, (token) => isSymbol(token, ')'))[0];
}

/** The text in the parentheses that open at `place`, if any do. */
export function enclosed(sql: string, tokens: Token[], place: number): string | undefined {
  if (!isSymbol(tokens[place], '(')) return undefined;
  const inner = splitList(tokens.slice(place + 1), (token) => isSymbol(token, ')'))[0].flat();
  return sql.slice(inner[0]?.start, inner.at(-1)?.end);
}

/** One with no name of its own goes by its column's, or by its number. */
export function checksIn(table: string, sql: string, items: Token[][]): Check[] {
  let unnamed = 0;
  return items.flatMap((item) =>
    item.flatMap((token, place) => {
      const condition = isWord(token, 'CHECK') ? enclosed(sql, item, place + 1) : undefined;
      if (condition === undefined) return [];
      const given = isWord(item[place - 2], 'CONSTRAINT') ? item[place - 1]?.text : undefined;
      return {
        name: given ?? `${table}_${place > 0 ? `${item[0]?.text}_check` : `check${++unnamed}`}`,
        sql: condition,
      };
    }),
  );
}
