import { z } from 'zod';
import { nameSchema } from '../entity/definition';
import { mayPair } from '../names';
import { type Both, bothSides, otherSide } from '../side';
import type { TableName } from '../table';
import type { Role } from './roles';

export const restrictableRoles = ['VIEWER', 'OPERATOR', 'MANAGER'] as const;

const ruleRoles = z.array(z.enum(restrictableRoles)).min(1, 'must name at least one role');

export const policySchema = z
  .strictObject({
    deniedTables: z
      .array(z.strictObject({ table: nameSchema, roles: ruleRoles }))
      .max(500)
      .default([]),
    maskedColumns: z
      .array(z.strictObject({ table: nameSchema, column: nameSchema, roles: ruleRoles }))
      .max(500)
      .default([]),
    allowedFunctions: z
      .array(z.string().regex(/^[A-Za-z_]\w{0,62}$/, 'must be a plain function name'))
      .max(200)
      .default([])
      .describe('Functions that SQL text may call, besides the built-in list'),
  })
  .meta({ id: 'AccessPolicy' });

export type AccessPolicy = z.infer<typeof policySchema>;

export const inheritedRuleSchema = z.object({
  connectionId: z.string().describe('The connection whose policy has the rule'),
  connectionName: z.string(),
  deleted: z.boolean().describe("A deleted connection's rules hold until its policy is set to none"),
  table: z.string(),
  column: z.string().nullable().describe('null for a denied table'),
  roles: ruleRoles,
});

export type InheritedRule = z.infer<typeof inheritedRuleSchema>;

export const maskedColumnSchema = z.object({
  table: z.string(),
  column: z.string(),
  /** It is named as its original is, and may be spelled in any way that pairs with that. */
  copy: z.literal(true).optional(),
});
export type MaskedColumn = z.infer<typeof maskedColumnSchema>;

/** What is withheld from one role on one connection. */
export interface Restrictions {
  deniedTables: string[];
  maskedColumns: MaskedColumn[];
  allowedFunctions: string[];
}

/** Null when the policy withholds nothing from any of the roles. */
export function restrictionsFor(policy: AccessPolicy | null, ...roles: Role[]): Restrictions | null {
  const applies = (rule: { roles: readonly Role[] }): boolean =>
    rule.roles.some((role) => roles.includes(role));
  const deniedTables = policy?.deniedTables.filter(applies).map(({ table }) => table) ?? [];
  const maskedColumns =
    policy?.maskedColumns.filter(applies).map(({ table, column }) => ({ table, column })) ?? [];
  if (!policy || deniedTables.length + maskedColumns.length === 0) return null;
  return { deniedTables, maskedColumns, allowedFunctions: policy.allowedFunctions };
}

/** A masked column, or with no column a denied table. */
export type SpelledRule = Omit<MaskedColumn, 'column'> & { column: string | null };

/** Adds the rules that are new, in an order of their own: a published result is kept under the restrictions' text. */
export function withRules(
  own: Restrictions | null,
  rules: readonly SpelledRule[],
  allowedFunctions: string[],
): Restrictions | null {
  if (rules.length === 0) return own;
  const keyOf = ({ table, column }: SpelledRule): string => JSON.stringify([table, column]).toLowerCase();
  const [deniedTables, maskedColumns] = [[...(own?.deniedTables ?? [])], [...(own?.maskedColumns ?? [])]];
  const known = new Set(
    [...deniedTables.map((table) => ({ table, column: null })), ...maskedColumns].map(keyOf),
  );
  const sorted = rules
    .map((rule) => ({ rule, order: `${keyOf(rule)} ${rule.copy ? 1 : 0}` }))
    .sort((a, b) => (a.order < b.order ? -1 : 1));
  for (const { rule } of sorted) {
    if (known.has(keyOf(rule))) continue;
    known.add(keyOf(rule));
    const { table, column, copy } = rule;
    if (column === null) deniedTables.push(table);
    else maskedColumns.push({ table, column, ...(copy && { copy }) });
  }
  return { deniedTables, maskedColumns, allowedFunctions };
}

/** Rules err on the side of hiding: case is ignored, and a bare name covers every schema. */
function covers(rule: string, table: TableName, copy = false): boolean {
  return [table.name, `${table.schema}.${table.name}`].some(
    (name) => name.toLowerCase() === rule.toLowerCase() || (copy && mayPair(name, rule)),
  );
}

export function isDenied(restrictions: Restrictions | null, table: TableName): boolean {
  return restrictions?.deniedTables.some((rule) => covers(rule, table)) ?? false;
}

/** Whether two names are the same or, as dotted paths, one lies within the other. Places in arrays do not count. */
export function overlaps(a: string, b: string): boolean {
  const plain = (name: string): string => `${name.toLowerCase()}.`.replace(/(?<=\.)\d+\./g, '');
  return plain(a).startsWith(plain(b)) || plain(b).startsWith(plain(a));
}

export function isMasked(restrictions: Restrictions | null, table: TableName, column: string): boolean {
  return (
    restrictions?.maskedColumns.some(
      (rule) =>
        (overlaps(rule.column, column) || (rule.copy && mayPair(rule.column, column))) &&
        covers(rule.table, table, rule.copy),
    ) ?? false
  );
}

/** A copy holds the same secrets, so a column masked on one side also masks its namesake on the other. */
export function withCarriedMasks(
  restrictions: Both<Restrictions | null>,
  tables: Both<TableName>,
  columns: Both<readonly string[]>,
): Both<Restrictions | null> {
  return bothSides((side) => {
    const [own, other] = [restrictions[side], restrictions[otherSide(side)]];
    const carried = (other?.maskedColumns ?? [])
      .filter(({ table, copy }) => covers(table, tables[otherSide(side)], copy))
      .flatMap(({ column }) =>
        columns[side].filter((name) => mayPair(name, column) || overlaps(name, column)),
      )
      .map((column) => ({ table: tables[side].name, column }));
    if (carried.length === 0) return own;
    return {
      deniedTables: [],
      allowedFunctions: other?.allowedFunctions ?? [],
      ...own,
      maskedColumns: [...(own?.maskedColumns ?? []), ...carried],
    };
  });
}
