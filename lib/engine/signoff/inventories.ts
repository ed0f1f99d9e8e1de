import type { ColumnMapping } from '../../core/entity/definition';
import { awaitBoth, type Both, bothSides, type Side } from '../../core/side';
import type { Hint } from '../../core/structure/coverage';
import { bareTable, type DeclaredTable, type Inventory } from '../../core/structure/inventory';
import type { Scope } from '../../core/structure/scope';
import type { TableShape } from '../../core/table';
import { adoptTypes } from '../prepare';
import type { Access } from '../session-pool';

async function read({ sessions, databases }: Access, side: Side, schemas: string[]): Promise<Inventory> {
  const { structure } = sessions[side];
  if (structure) return structure.read(schemas);
  // A file declares nothing that could be lost, and cannot show that it keeps what a database declares.
  const hidden = side === 'target' ? 'has no catalog of keys and constraints to read' : undefined;
  const tables = (await sessions[side].listTables()).map((entry) => ({ ...bareTable(entry), hidden }));
  const { id: engine, lexis } = databases.connector(side);
  const found = [...new Set(tables.map(({ schema }) => schema))];
  return {
    engine,
    lexis,
    home: found[0] ?? '',
    schemas: found,
    tables,
    routines: [],
    blindSpots: [],
    onlyIndexes: true,
  };
}

/** Where schemas are databases, a connection's own is read, with those that the scope or a hint names. */
export async function readInventories(
  access: Access,
  scope: Scope,
  hints: readonly Hint[],
): Promise<Both<Inventory>> {
  const hinted = bothSides((side) =>
    hints.flatMap((hint) => /^(.+?)\./.exec(hint[`${side}Table`] ?? '')?.[1] ?? []),
  );
  const source = read(access, 'source', [...scope.schemas, ...hinted.source]);
  const targetWith = (schemas: string[]): Promise<Inventory> =>
    read(access, 'target', [...schemas, ...hinted.target]);
  // Several schemas may have become databases of their own names. Within one family, those could be the source's own.
  const spreads =
    access.databases.connector('target').schemasAreDatabases &&
    !access.databases.connector('source').schemasAreDatabases;
  return awaitBoth(async (side) => {
    if (side === 'source') return source;
    const { schemas = [], home = '' } = spreads ? await source : {};
    return targetWith(schemas.filter((schema) => schema !== home));
  });
}

export function shapeOf(table: DeclaredTable): TableShape {
  const primaryKey =
    table.indexes.find(({ primary }) => primary)?.parts.map(({ column = '' }) => column) ?? [];
  return { ...table, primaryKey, indexes: [], estimatedRows: null, estimatedRowBytes: null };
}

/** Gives a collection the columns that a run would, and one for each other field that an index names. */
export async function withFields(
  { sessions }: Access,
  inventories: Both<Inventory>,
  tables: Both<DeclaredTable>,
  mapping: ColumnMapping,
): Promise<Both<DeclaredTable>> {
  const described = await awaitBoth(async (side) =>
    inventories[side].onlyIndexes ? sessions[side].describeTable(tables[side]) : shapeOf(tables[side]),
  );
  const adopted = await adoptTypes(sessions, described, mapping);
  const indexed = bothSides((side) =>
    tables[side].indexes.flatMap(({ parts, primary }) =>
      parts.map(({ column = '' }) => [column, primary] as const),
    ),
  );
  return bothSides((side) => {
    const { documents } = sessions[side];
    if (!inventories[side].onlyIndexes) return tables[side];
    const { columns } = adopted[side];
    const named = new Map([
      ...(side === 'target' && sessions.source.documents ? indexed.source : []),
      ...indexed[side],
    ]);
    const more = [...named].flatMap(([name, surrogate]) =>
      documents && !columns.some((column) => column.name === name)
        ? { ...documents.columnNamed(name), surrogate }
        : [],
    );
    return { ...tables[side], columns: [...columns, ...more] };
  });
}
