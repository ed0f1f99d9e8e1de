/** The part of the schema level that is a sign-off's comparison of one pair of tables. */
import { isRowproofError } from '../../core/errors';
import { plainly } from '../../core/names';
import type { MappedColumn } from '../../core/plan/map-columns';
import { type Both, sides } from '../../core/side';
import type { DeclaredTable } from '../../core/structure/inventory';
import { sameTable, type TableShape } from '../../core/table';
import { matchingColumns } from '../../core/workflow/column-match';
import type { SchemaCheck } from '../../core/workflow/results';
import { isStructural } from '../../core/workflow/verdict';
import type { WorkflowObject } from '../../core/workflow/workflow';
import type { Access } from '../session-pool';
import { type Hint, surveyPair } from '../signoff/survey';
import { findTables, mappingOf } from './locate';
import type { Attempt } from './table-plan';

/** Where a foreign key's parent went: as its own entry says, or else where its child's entry would put it. */
async function hintFor(
  access: Access,
  entries: WorkflowObject[],
  child: WorkflowObject,
  parent: DeclaredTable,
): Promise<Hint | undefined> {
  const { schema, name } = parent;
  const beside = {
    ...child,
    source: { ...child.source, name },
    target: { ...child.target, name: null },
    columnMappings: [],
    indexColumns: { source: [], target: [] },
  };
  const names = parent.columns.map((column) => column.name);
  for (const object of [...entries.filter(({ source }) => plainly(source.name) === plainly(name)), beside]) {
    const found = await findTables(access, object).catch((error: unknown) => {
      if (!isRowproofError(error)) throw error;
    });
    if (!found || !sameTable(found.source, { schema, name })) continue;
    const mapping = Object.entries(mappingOf(object)).filter(
      ([column]) => matchingColumns({ column }, names, object.isCaseSensitive).length > 0,
    );
    return {
      sourceTable: parent.label,
      targetTable: found.target.label,
      columnMapping: Object.fromEntries(mapping),
    };
  }
  return undefined;
}

/** What the target has lost only warns: a copy that is made to be read has no need of it. */
export async function checkStructure(
  access: Access,
  attempt: Attempt,
  object: WorkflowObject,
  { tables, columns }: { tables: Both<TableShape>; columns: MappedColumn[] },
  notes: string[],
): Promise<SchemaCheck[]> {
  if (sides.some((side) => tables[side].isView || !access.sessions[side].structure)) return [];
  const { findings, unchecked } = await surveyPair(access, tables, columns, async (parent) =>
    hintFor(access, await attempt.entriesLike(parent.name), object, parent),
  );
  notes.push(
    ...unchecked.map(({ detail }) => `Not all keys, indexes and constraints were compared. ${detail}`),
  );
  return findings.flatMap(({ kind: criterion, severity, object: name, detail }) => {
    if (severity !== 'FAIL' || !isStructural(criterion)) return [];
    const column = criterion === 'DEFAULT' ? name : null;
    return { criterion, column, source: 'YES', target: 'NO', result: 'WARNING' as const, detail };
  });
}
