/** A finding may quote a default, a condition or a value, and whoever reads it may be allowed less than its starter was. */
import { quotesSecret, secretsNamedIn, secretsOfPair } from '../../core/access/literals';
import { MASK } from '../../core/access/mask';
import type { Restrictions } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import { withholdMessage } from '../../core/access/withheld-message';
import { type Both, sides } from '../../core/side';
import type { Finding, FindingKind } from '../../core/structure/finding';
import { store } from '../../store/client';
import { withheldFrom, withheldIn } from '../access/withheld';
import type { Signoff } from './signoff';

const WITHHELD = 'Its details are withheld, because they may show what a data access policy hides.';

/** They hold names and types, and no SQL of the database's. */
const PLAIN_KINDS: FindingKind[] = ['NOT_NULL', 'PRIMARY_KEY', 'FOREIGN_KEY', 'TABLE_EXTRA', 'COLUMN_EXTRA'];

export interface SuiteMasking {
  finding: (finding: Finding) => Finding;
  /** A database's own words may quote any value. */
  message: (text: string) => string;
}

export function maskingUnder(
  { tables }: { tables: { table: string; targetTable: string | null }[] },
  restrictions: Both<Restrictions | null>,
): SuiteMasking {
  if (!restrictions.source && !restrictions.target) return { finding: (one) => one, message: (text) => text };
  const targets = new Map(tables.map(({ table, targetTable }) => [table, targetTable]));
  return {
    message: withholdMessage,
    finding(finding) {
      const { kind, table, object, detail, fixSql } = finding;
      const hidden = { ...finding, detail: WITHHELD, fixSql: null };
      const own =
        table === null
          ? []
          : [
              secretsOfPair(restrictions, {
                sourceTable: table,
                targetTable: targets.get(table) ?? null,
                columnMapping: {},
              }),
            ];
      if (own.some(({ denied }) => denied)) return { ...hidden, object: object === table ? object : MASK };
      if (PLAIN_KINDS.includes(kind)) return finding;
      const text = [object, detail, fixSql].join('\n');
      const named = sides.flatMap((side) => secretsNamedIn(text, restrictions[side]));
      return quotesSecret(text, [...own, ...named]) ? hidden : finding;
    },
  };
}

/** For what all of these roles may see, under the policies as they are now. */
export async function suiteMasking(signoff: Signoff, ...roles: Role[]): Promise<SuiteMasking> {
  const [only] = roles.length === 1 ? roles : [];
  const withheld = await (only ? withheldFrom(only) : withheldIn(store(), roles));
  return maskingUnder(signoff, withheld.between(signoff.frozen.ends));
}

export async function shownFindings(signoff: Signoff, ...roles: Role[]): Promise<Finding[]> {
  return signoff.findings.map((await suiteMasking(signoff, ...roles)).finding);
}
