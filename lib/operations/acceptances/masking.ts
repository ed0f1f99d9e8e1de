import type { Entry, Subject } from '../../core/acceptances/entry';
import { withMaskedKey } from '../../core/acceptances/masked';
import { possiblyAbout } from '../../core/acceptances/tables';
import { hidesColumn, secretsOfPair } from '../../core/access/literals';
import type { Role } from '../../core/access/roles';
import { bothSides, sides } from '../../core/side';
import { store } from '../../store/client';
import { endOf } from '../access/places';
import { withheldIn } from '../access/withheld';
import { definitionOf } from '../entities/definition';
import { findPipeline } from '../pipelines/pipeline';

export interface AcceptanceMasking {
  /** With a mask for each masked part of its key. The cause of a masked column is told no more than a run tells it. */
  shown(entry: Entry): Entry;
  /** Whether it would tell of a withheld value to learn what this matches. */
  probes(subject: Subject): boolean;
}

/** Errs on the side of hiding, since an entry's names are as its author typed them. */
export async function acceptanceMasking(
  pipelineId: string,
  roles: readonly Role[],
): Promise<AcceptanceMasking> {
  const pipeline = await findPipeline(pipelineId);
  const restrictions = (await withheldIn(store(), roles)).between(bothSides((side) => endOf(pipeline[side])));
  if (!restrictions.source && !restrictions.target) return { shown: (entry) => entry, probes: () => false };
  const entities = (await store().entity.findMany({ where: { pipelineId } })).map(definitionOf);
  const guarded = sides.flatMap((side) => [
    ...(restrictions[side]?.deniedTables ?? []),
    ...(restrictions[side]?.maskedColumns ?? []).map(({ table }) => table),
  ]);
  const pairs = [
    ...entities,
    ...guarded.map((sourceTable) => ({ sourceTable, targetTable: null, columnMapping: {} })),
  ];
  const secrets = pairs
    .map((pair) => secretsOfPair(restrictions, pair))
    .filter(({ denied, columns }) => denied || columns.length > 0);

  /** With no table or no column, whether any is. */
  const hides = (table: string | undefined, name: string | undefined): boolean =>
    secrets.some(
      (one) => possiblyAbout([{ table }], one.labels).length > 0 && (!name || hidesColumn(one, name)),
    );
  return {
    shown: (entry) =>
      entry.cause && hides(entry.table, entry.column)
        ? { ...entry, cause: 'UNEXPLAINED' }
        : withMaskedKey(entry, (name) => hides(entry.table, name)),
    probes: ({ table, key = {}, column, cause }) =>
      cause ? hides(table, column) : Object.keys(key).some((name) => hides(table, name)),
  };
}
