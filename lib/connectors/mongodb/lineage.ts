import type { Document } from 'mongodb';
import type { Lineage } from '../../core/access/lineage';
import { infosOf } from './catalog';
import type { Link } from './link';

/** Whether a stage only leaves out documents or fields, or orders them. */
function keepsNames(stage: Document): boolean {
  return Object.entries(stage).every(([name, given]: [string, object]) =>
    name === '$project'
      ? Object.values(given).every((value) => ['0', '1', 'true', 'false'].includes(JSON.stringify(value)))
      : ['$match', '$sort', '$limit', '$skip', '$unset'].includes(name),
  );
}

/** Any text in a pipeline could be the name of a collection that it joins. */
function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export async function lineagesOf(link: Link): Promise<Lineage[]> {
  const named = (name: string): Lineage['table'] => ({ schema: link.db.databaseName, name });
  const views = await link.run(() => infosOf(link, { type: 'view' }));
  return views.map(({ name, options }): Lineage => {
    const { viewOn, pipeline = [] } = (options ?? {}) as { viewOn?: string; pipeline?: Document[] };
    const table = named(name);
    if (viewOn === undefined) return { table, reads: null, columns: 'unknown', guessed: true };
    return pipeline.every(keepsNames)
      ? { table, reads: [named(viewOn)], columns: 'same' }
      : { table, reads: [...new Set([viewOn, ...textsIn(pipeline)])].map(named), columns: 'unknown' };
  });
}
