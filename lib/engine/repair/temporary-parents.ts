import type { Session } from '../../connectors/connector';
import { at } from '../../core/at';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import type { Reference } from '../../core/table';
import { rowAt } from '../../core/values/batch';
import { isNull, type Row } from '../../core/values/value';

/** Where a row can point while its own parent is rewritten: for each self-reference, a row that no fix touches, if there is one. */
export async function temporaryParents(
  session: Session,
  read: TableRead,
  fixes: readonly Fix[],
  selfReferences: readonly Reference[],
): Promise<Map<Reference, Row>> {
  const parents = new Map<Reference, Row>();
  for (const reference of selfReferences) {
    const places = reference.referencedColumns.map((name) =>
      read.fields.findIndex(({ column }) => column.name === name),
    );
    const fields = places.map((place) => at(read.fields, place));
    const touched = new Set(
      fixes.map(({ before }) => JSON.stringify(places.map((place) => before?.[place]))),
    );
    for await (const batch of session.scan(
      { table: read.table, fields, key: [] },
      { limit: fixes.length + 1 },
      'any',
    )) {
      for (let index = 0; index < batch.rows && !parents.has(reference); index++) {
        const row = rowAt(batch, index, fields);
        if (!row.some(isNull) && !touched.has(JSON.stringify(row))) parents.set(reference, row);
      }
    }
  }
  return parents;
}
