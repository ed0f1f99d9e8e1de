/** Among several tables, a flag that names a column holds for those that have it. */
import type { Session } from '../../connectors/connector';
import { isRowproofError, RowproofError } from '../../core/errors';
import { columnsWithin } from '../../core/plan/fields';
import { findColumn } from '../../core/plan/map-columns';
import type { Both, Side } from '../../core/side';
import type { TableShape } from '../../core/table';
import { describeTables, describeWhole } from '../../engine/prepare';
import type { SessionPool } from '../../engine/session-pool';
import type { CompareRequest } from './request';

type Spec = CompareRequest['spec'];
type Pair = { source: string; target: string | null };
type Has = (name: string, side?: Side) => boolean;

/** Keeps the parts whose columns a table has. `keep` also sees each part as the user wrote it. */
function narrowed(
  spec: Spec,
  has: Has,
  takesAnyField: boolean,
  keep: (written: string, applies: boolean) => boolean,
): Spec {
  const either = (name: string): boolean => has(name) || has(name, 'target');
  const some = <T>(record: Record<string, T>, test: (name: string, value: T) => boolean): Record<string, T> =>
    Object.fromEntries(Object.entries(record).filter(([name, value]) => test(name, value)));
  const columns = spec.columns?.filter((name) => keep(`--columns ${name}`, either(name)));
  const clauses = spec.filter?.clauses.filter(({ column }) => keep(`--filter on ${column}`, has(column)));
  const { key, options } = spec;
  const hasKey = key.every((name) => has(name));
  return {
    ...spec,
    key: key.length > 0 && keep(`--key ${key.join(',')}`, hasKey) ? key : [],
    columns: columns?.length ? columns : null,
    filter: clauses?.length ? { clauses } : null,
    columnMapping: some(spec.columnMapping, (from, to) =>
      keep(`--map ${from}=${to ?? ''}`, has(from) && (to === null || takesAnyField || has(to, 'target'))),
    ),
    fieldFunctions: some(spec.fieldFunctions, (name) =>
      keep(`--field-functions on ${name}`, has(name, 'target')),
    ),
    options: {
      ...options,
      epochUnits:
        options.epochUnits && some(options.epochUnits, (name) => keep(`--epoch-unit ${name}`, either(name))),
    },
  };
}

async function shapesOf(sessions: Both<Session>, { source, target }: Pair): Promise<Both<TableShape>> {
  if (target !== null) return describeTables(sessions, { sourceTable: source, targetTable: target });
  const alone = await describeWhole(sessions.source, await sessions.source.findTable(source));
  return { source: alone, target: alone };
}

/** Each pair's own spec. A flag that holds for no table is a slip of the pen, and is refused. */
export async function specsFor(
  spec: Spec,
  pairs: Pair[],
  pool: SessionPool,
  signal: AbortSignal,
): Promise<Spec[]> {
  const unused = new Set<string>();
  narrowed(
    spec,
    () => true,
    true,
    (written) => Boolean(unused.add(written)),
  );
  if (pairs.length < 2 || unused.size === 0) return pairs.map(() => spec);

  function keep(written: string, applies: boolean): boolean {
    if (applies) unused.delete(written);
    return applies;
  }
  const specs: Spec[] = [];
  for (const pair of pairs) {
    // The run of a table that cannot be described says why.
    const tables = await pool
      .use(signal, ({ sessions }) => shapesOf(sessions, pair))
      .catch((error: Error) =>
        isRowproofError(error) && !signal.aborted ? undefined : Promise.reject(error),
      );
    const has: Has = (name, side = 'source') =>
      !tables || findColumn(name, tables[side]) !== undefined || columnsWithin(name, tables[side]).length > 0;
    specs.push(narrowed(spec, has, tables?.target.image !== undefined, keep));
  }
  const [stray] = unused;
  if (stray) throw new RowproofError('COLUMN_NOT_FOUND', `No table has the columns that "${stray}" names.`);
  return specs;
}
