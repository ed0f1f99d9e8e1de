/** Finds the key at which a deep page starts, since a database passes over rows far more slowly than it counts them. */
import { isNumeral } from '../numerals';
import { ConditionSql } from './condition-sql';
import type { PageSelection, Relation } from './dataset-sql';
import { isExactNumber, type RuleDialect } from './dialect';

/** Below this, finding the key takes longer than it saves. */
const DEEP_OFFSET = 5000;
/** How many rows are counted in the time of passing over one. */
const COUNTED_PER_PASSED = 4;

/** The same page, named by its first key where it is a plain one in the order of a numeric primary key. */
export async function fromKey(
  dialect: RuleDialect,
  { shape, key }: Relation,
  selection: PageSelection,
  firstRow: (sql: string) => Promise<(string | null)[] | undefined>,
): Promise<PageSelection> {
  const { failing, search, equal, where, sort, offset } = selection;
  const [column] = key;
  const primary = key.length === 1 && shape.primaryKey.length === 1 && shape.primaryKey[0] === column?.name;
  const plain = [failing, search, equal, where, sort].every((part) => part === undefined);
  const numeric = column && !column.nullable && isExactNumber(column) && !column.type.holdsAnyCell;
  if (offset < DEEP_OFFSET || !plain || !primary || !numeric || shape.hasChildren) return selection;

  const sql = new ConditionSql(dialect, shape);
  const [ref, from] = [sql.ref(column), `FROM ${sql.from}`];
  async function walk(direction: 'ASC' | 'DESC', rows: number): Promise<string | null | undefined> {
    const page = { orderBy: `${ref} ${direction}`, limit: 1, offset: rows };
    return (await firstRow(dialect.base.page(`SELECT ${ref} ${from}`, page)))?.[0];
  }

  async function firstKey(): Promise<string | null | undefined> {
    if (offset * COUNTED_PER_PASSED < (shape.estimatedRows ?? 0)) return walk('ASC', offset);
    const parts = ['COUNT(*)', `MIN(${ref})`, `MAX(${ref})`].map((part) => `(SELECT ${part} ${from})`);
    const [count, least, most] = (await firstRow(`SELECT ${parts.join(', ')}`)) ?? [];
    const after = Number(count) - offset - 1;
    if (after < 0 || !least || !most) return undefined;
    const gapless =
      column?.type.kind === 'integer' && BigInt(most) - BigInt(least) === BigInt(offset + after);
    if (gapless) return String(BigInt(least) + BigInt(offset));
    return after < offset ? walk('DESC', after) : walk('ASC', offset);
  }

  const first = await firstKey();
  return first && isNumeral(first) ? { ...selection, where: `${ref} >= ${first}`, offset: 0 } : selection;
}
