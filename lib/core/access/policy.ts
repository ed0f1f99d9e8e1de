import { z } from 'zod';
import { nameSchema } from '../entity/definition';
import { findByName } from '../names';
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

/** What a policy withholds from one role. */
export interface Restrictions {
  deniedTables: string[];
  maskedColumns: { table: string; column: string }[];
  allowedFunctions: string[];
}

/** Null when the policy withholds nothing from the role. */
export function restrictionsFor(policy: AccessPolicy | null, role: Role): Restrictions | null {
  const applies = (rule: { roles: readonly Role[] }): boolean => rule.roles.includes(role);
  const deniedTables = policy?.deniedTables.filter(applies).map(({ table }) => table) ?? [];
  const maskedColumns =
    policy?.maskedColumns.filter(applies).map(({ table, column }) => ({ table, column })) ?? [];
  if (!policy || deniedTables.length + maskedColumns.length === 0) return null;
  return { deniedTables, maskedColumns, allowedFunctions: policy.allowedFunctions };
}

/** Rules err on the side of hiding: case is ignored, and a bare name covers every schema. */
function covers(rule: string, table: TableName): boolean {
  return [table.name, `${table.schema}.${table.name}`].some(
    (name) => name.toLowerCase() === rule.toLowerCase(),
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
    restrictions?.maskedColumns.some((rule) => covers(rule.table, table) && overlaps(rule.column, column)) ??
    false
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
      .filter(({ table }) => covers(table, tables[otherSide(side)]))
      .flatMap(({ column }) => {
        const namesake = findByName(column, columns[side], (name) => name);
        return columns[side].filter((name) => name === namesake || overlaps(name, column));
      })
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
