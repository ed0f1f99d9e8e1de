import { z } from 'zod';
import { isDenied } from '../../core/access/policy';
import { pairTables } from '../../core/names';
import { defaultKey, uniqueKey } from '../../core/plan/choose-key';
import { mapColumns } from '../../core/plan/map-columns';
import { awaitBoth } from '../../core/side';
import type { TableShape } from '../../core/table';
import { type Discovery, discoverySchema } from '../../core/views';
import { adoptTypes } from '../../engine/prepare';
import { store } from '../../store/client';
import { restrictionsOfBoth } from '../access/withheld';
import { idSchema } from '../inputs';
import { defineOperation } from '../operation';
import { findPipeline } from '../pipelines/pipeline';
import { withCatalogs } from '../pipelines/sessions';

function findKey(
  source: TableShape,
  target: TableShape | undefined,
): Pick<Discovery['items'][number], 'key' | 'keyFrom'> {
  const tables = { source, target: target ?? source };
  const mapped = mapColumns(tables, { columnMapping: {}, fieldFunctions: {} });
  const primary = defaultKey(tables, mapped);
  if (primary.length > 0) return { key: primary, keyFrom: 'primary key' };
  const unique = uniqueKey(tables, mapped);
  return unique ? { key: unique.names, keyFrom: 'unique index' } : { key: [], keyFrom: null };
}

export const discoverTables = defineOperation({
  name: 'discoverTables',
  summary: "List the source's tables, each with the target table that it pairs with and its key",
  permission: 'configure',
  input: z.strictObject({ pipelineId: idSchema }),
  output: discoverySchema,
  async run({ pipelineId }, { caller }) {
    const pipeline = await findPipeline(pipelineId);
    const added = new Set(
      (await store().entity.findMany({ where: { pipelineId }, select: { sourceTable: true } })).map(
        ({ sourceTable }) => sourceTable,
      ),
    );
    return withCatalogs(pipeline, async (sessions) => {
      const restrictions = await restrictionsOfBoth(pipeline, caller.role);
      const listed = await awaitBoth(async (side) =>
        (await sessions[side].listTables()).filter((table) => !isDenied(restrictions[side], table)),
      );
      const partners = pairTables(listed.source, listed.target);
      const items: Discovery['items'] = [];
      for (const entry of listed.source) {
        const partner = partners.get(entry.label);
        // A view whose tables are gone cannot be described, and must not hide the rest.
        const source = await sessions.source
          .describeTable(entry)
          .catch((error: Error) => (entry.isView ? undefined : Promise.reject(error)));
        if (!source) continue;
        const target =
          partner && !partner.isView && (source.primaryKey.length === 0 || sessions.source.adopt)
            ? await sessions.target.describeTable(partner)
            : undefined;
        const adopted = target && (await adoptTypes(sessions, { source, target }));
        const { label, isView, estimatedRows } = source;
        items.push({
          sourceTable: label,
          targetTable: partner?.label ?? null,
          ...findKey(adopted?.source ?? source, adopted?.target),
          isView,
          estimatedRows,
          added: added.has(label),
        });
      }
      return { items, total: items.length, targetTables: listed.target.map(({ label }) => label) };
    });
  },
});
