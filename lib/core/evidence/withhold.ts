/** Evidence travels, so it shows only what every role may see. Of a table with any secret, no free text is kept. */
import { withMaskedKey } from '../acceptances/masked';
import { possiblyAbout } from '../acceptances/tables';
import { secretsNamedIn, secretsOf } from '../access/literals';
import { MASK } from '../access/mask';
import type { Restrictions } from '../access/policy';
import { withholdMessage } from '../access/withheld-message';
import { inWords } from '../plain/fields';
import { type Both, sides } from '../side';
import type { Manifest, TableRecord } from './manifest';

const WITHHELD = 'Withheld, because it may quote a value that a data access policy hides.';

export function withheldManifest(manifest: Manifest, restrictions: Both<Restrictions | null>): Manifest {
  if (!restrictions.source && !restrictions.target) return manifest;
  const hasSecret = (label: string): boolean =>
    sides
      .map((side) => secretsOf(restrictions[side], label))
      .some((one) => one.denied || one.columns.length > 0);
  const labelsOf = ({ table, targetTable, names }: TableRecord): string[] => [
    table,
    targetTable ?? table,
    ...Object.values(names ?? {}).map(({ schema, name }) => `${schema}.${name}`),
  ];
  const guarded = manifest.tables
    .map(labelsOf)
    .filter((labels) => labels.some(hasSecret))
    .flat();
  const isGuarded = (table: string | null | undefined): boolean =>
    !table || hasSecret(table) || possiblyAbout([{ table }], guarded).length > 0;
  /** A subquery, a trigger or a foreign key may lead from one table to another. */
  const mayQuote = (table: string | null, text: string): boolean =>
    isGuarded(table) || sides.some((side) => secretsNamedIn(text, restrictions[side]).length > 0);
  const shown = (table: string | null, text: string): string =>
    mayQuote(table, text) ? WITHHELD : withholdMessage(text);

  return {
    ...manifest,
    tables: manifest.tables.map((one) => ({
      ...one,
      error: one.error && shown(one.table, one.error),
      rules: Object.fromEntries(
        Object.entries(one.rules).map(([label, text]) => [label, mayQuote(one.table, text) ? MASK : text]),
      ),
      notices: one.notices.map((notice) => ({ ...notice, detail: shown(one.table, notice.detail) })),
    })),
    findings: manifest.findings.map((one) =>
      mayQuote(one.table, one.detail)
        ? { ...one, detail: `"${one.object}": ${inWords(one.kind.toLowerCase())}. ${WITHHELD}` }
        : one,
    ),
    unchecked: manifest.unchecked.map((one) => ({
      ...one,
      detail: one.table ? shown(one.table, one.detail) : withholdMessage(one.detail),
    })),
    acceptances: manifest.acceptances.map((entry) => withMaskedKey(entry, () => isGuarded(entry.table))),
  };
}
