/**
 * A result cannot be masked afterwards, since SQL may have made anything of a masked column.
 * So a version keeps one for each way in which the policy restricted a role when it was published.
 */
import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Restrictions } from '../../core/access/policy';
import { type Role, roles } from '../../core/access/roles';
import { type Definition, markedDataset, tableOver, type Widget } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import type { QueryResult } from '../../core/apps/views';
import { type Failure, isRowproofError, RowproofError, toFailure } from '../../core/errors';
import { withReader } from '../../engine/apps/app-reader';
import { runWidget } from '../../engine/apps/run-widget';
import type { App, AppSnapshot } from '../../store/client';
import { envelope } from '../../store/documents';
import { endOf } from '../access/places';
import { withheldFrom } from '../access/withheld';
import { definitionOf, sourceOf } from '../apps/app';
import { findConnection } from '../connections/connection';
import { packPart, type Part, readPart } from './snapshot';

const keptSchema = z.union([
  z.object({ result: envelope<QueryResult>('columns', 'rows', 'truncated') }),
  z.object({ failure: envelope<Failure>('code', 'message') }),
]);
type KeptResult = z.infer<typeof keptSchema>;

export function widgetResultName({ source, groupBy, measure, measureColumn }: Widget): string {
  return JSON.stringify([
    source.toLowerCase(),
    ...(groupBy === null ? [] : [groupBy, measure, measureColumn]),
  ]);
}

/** A policy on another database of the same server must not take an app's published results away. */
async function keptUnder(
  app: App,
  { datasets, queries }: Definition,
  role: Role,
): Promise<Restrictions | null> {
  const asked = [...datasets.map(({ table }) => table), ...queries.map(({ sql }) => sql)].join('\n');
  return (await withheldFrom(role)).at(endOf(await findConnection(app.connectionId)), asked);
}

function partName(name: string, restrictions: Restrictions | null): string {
  return `result ${hash('sha256', JSON.stringify([name, restrictions]))}`;
}

/** A query that fails is kept as its failure, so that one broken widget does not stop the rest. */
export async function keepResults(app: App, definition: Definition): Promise<Part[]> {
  const widgets = [
    ...definition.queries.map(({ technicalId }) => tableOver(technicalId)),
    ...definition.pages
      .flatMap((page) => page.widgets)
      .filter((widget) => !markedDataset(widget, definition.datasets)),
  ];
  const parts = new Map<string, Part>();
  for (const role of roles) {
    const source = {
      ...(await sourceOf(app, role, definition)),
      restrictions: await keptUnder(app, definition, role),
    };
    for (const widget of widgets) {
      const name = partName(widgetResultName(widget), source.restrictions);
      if (parts.has(name)) continue;
      const kept = await withReader(source, limits.readSeconds, (reader) =>
        runWidget(reader, widget, limits.keptBytes),
      )
        .then((result): KeptResult => ({ result }))
        .catch((error: unknown) =>
          isRowproofError(error) ? { failure: toFailure(error) } : Promise.reject(error),
        );
      parts.set(name, await packPart(name, kept));
    }
  }
  return [...parts.values()];
}

export async function readKeptResult(
  app: App,
  snapshot: AppSnapshot,
  name: string,
  role: Role,
): Promise<QueryResult> {
  const kept = await readPart(
    snapshot,
    partName(name, await keptUnder(app, definitionOf(snapshot), role)),
    keptSchema,
  );
  if (kept && 'result' in kept) return kept.result;
  if (kept) throw new RowproofError(kept.failure.code, kept.failure.message);
  if (!(await readPart(snapshot, partName(name, null), keptSchema)))
    throw new RowproofError('NOT_FOUND', 'This snapshot holds no such result.');
  throw new RowproofError(
    'PermissionDenied',
    'The data access policy has changed since this was published, so it is withheld. Publishing again brings it back.',
  );
}
