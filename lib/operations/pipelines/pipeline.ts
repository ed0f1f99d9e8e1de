import { connectorFor } from '../../connectors/registry';
import { invalidField } from '../../core/errors';
import type { Both } from '../../core/side';
import type { PipelineView } from '../../core/views';
import { type Connection, type Pipeline, store, type Transaction } from '../../store/client';
import { addressOf } from '../connections/connection';
import { type Editable, versionOf } from '../edits/editable';
import { found } from '../inputs';
import { editableOptions, savedOptionsOf } from './saved-options';

export const withEnds = { source: true, target: true, _count: { select: { entities: true } } } as const;

export type FullPipeline = Pipeline & Both<Connection> & { _count: { entities: number } };

export async function findPipeline(id: string, client: Transaction = store()): Promise<FullPipeline> {
  return found(await client.pipeline.findUnique({ where: { id }, include: withEnds }), 'pipeline', id);
}

export async function requireConnections(ids: {
  sourceConnectionId?: string;
  targetConnectionId?: string;
}): Promise<void> {
  for (const [field, id] of Object.entries(ids)) {
    if (id !== undefined && !(await store().connection.findUnique({ where: { id, deletedAt: null } }))) {
      throw invalidField(field, `${field}: there is no connection with the id "${id}".`);
    }
  }
}

export function editablePipeline(pipeline: Omit<Pipeline, 'createdAt'>): Editable {
  const { id, name, sourceConnectionId, targetConnectionId } = pipeline;
  return {
    key: id,
    fields: { name, sourceConnectionId, targetConnectionId, options: editableOptions(pipeline) },
  };
}

export function toPipelineView({
  source,
  target,
  _count,
  createdAt,
  ...pipeline
}: FullPipeline): PipelineView {
  const end = (connection: Connection): PipelineView['source'] => {
    const { label, exampleCondition } = connectorFor(addressOf(connection).engine);
    return { name: connection.name, engineLabel: label, exampleCondition };
  };
  return {
    ...pipeline,
    source: end(source),
    target: end(target),
    options: savedOptionsOf(pipeline),
    entityCount: _count.entities,
    version: versionOf(editablePipeline(pipeline)),
    createdAt: createdAt.toISOString(),
  };
}
