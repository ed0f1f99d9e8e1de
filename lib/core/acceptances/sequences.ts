import type { Layout } from '../run/summary';
import type { Finding } from '../structure/finding';
import type { Acceptance } from './entry';
import { acceptFindings } from './findings';

/** The source tables whose sequence may stay behind, whether it is now or would be after a repair. */
export function acceptedSequences(
  entries: readonly Acceptance[],
  tables: { table: string; layout: Layout }[],
): Set<string | null> {
  const kind = 'SEQUENCE_BEHIND';
  const possible = tables.flatMap(({ table, layout }) =>
    [...layout.key, ...layout.columns].map(({ name }): Finding => ({
      kind,
      severity: 'FAIL',
      table,
      object: name,
      detail: '',
      fixSql: null,
    })),
  );
  const { findings } = acceptFindings(
    possible,
    entries.filter((entry) => entry.kind === kind),
  );
  return new Set(findings.filter(({ severity }) => severity === 'ACCEPTED').map(({ table }) => table));
}
