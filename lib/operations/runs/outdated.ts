import type { EntityDefinition } from '../../core/entity/definition';
import { sides } from '../../core/side';
import { store } from '../../store/client';
import { definitionOf } from '../entities/entity';
import { withEnds } from '../pipelines/pipeline';
import { freezeEnd, frozenOf } from './run';

/** A run may choose its own key and mapping, so those tell nothing of a change. */
function subjectOf({ sourceTable, targetTable, filter, fieldFunctions }: EntityDefinition): string {
  return JSON.stringify([sourceTable, targetTable, filter, fieldFunctions]);
}

/** Those of the runs that read other databases, tables or rows than their entity names now. */
export async function outdatedRuns(ids: string[]): Promise<Set<string>> {
  const runs = await store().run.findMany({
    where: { id: { in: ids } },
    select: { id: true, frozen: true, entity: { include: { pipeline: { include: withEnds } } } },
  });
  const outdated = runs.filter(({ entity, ...run }) => {
    if (!entity) return true;
    const { spec, ends } = frozenOf(run);
    const moved = sides.some((side) => {
      const { location, timeZone } = freezeEnd(entity.pipeline[side]);
      return location !== ends[side].location || timeZone !== ends[side].timeZone;
    });
    return moved || subjectOf(spec) !== subjectOf(definitionOf(entity));
  });
  return new Set(outdated.map(({ id }) => id));
}
