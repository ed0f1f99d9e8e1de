import { getAcceptance, listAcceptances } from '../../../operations/acceptances/read';
import { createAcceptance, deleteAcceptance, updateAcceptance } from '../../../operations/acceptances/write';
import { describeEntity } from '../../../operations/entities/columns';
import { createEntities, createEntity } from '../../../operations/entities/create';
import { deleteEntity } from '../../../operations/entities/delete';
import { discoverTables } from '../../../operations/entities/discover';
import { getEntity, listEntities } from '../../../operations/entities/read';
import { updateEntity } from '../../../operations/entities/update';
import { createPipeline } from '../../../operations/pipelines/create';
import { deletePipeline } from '../../../operations/pipelines/delete';
import { getPipeline, listPipelines } from '../../../operations/pipelines/read';
import { updatePipeline } from '../../../operations/pipelines/update';
import { collection, route, type Route } from './route';

const ENTITIES = '/api/pipelines/{pipelineId}/entities';

export const pipelineRoutes: Route[] = [
  ...collection('/api/pipelines', {
    list: listPipelines,
    create: createPipeline,
    get: getPipeline,
    update: updatePipeline,
    remove: deletePipeline,
  }),
  route('GET', '/api/pipelines/{pipelineId}/tables', discoverTables),
  route('POST', `${ENTITIES}/batch`, createEntities, 201),
  ...collection(ENTITIES, {
    list: listEntities,
    create: createEntity,
    get: getEntity,
    update: updateEntity,
    remove: deleteEntity,
  }),
  route('GET', `${ENTITIES}/{id}/columns`, describeEntity),
  ...collection('/api/pipelines/{pipelineId}/acceptances', {
    list: listAcceptances,
    create: createAcceptance,
    get: getAcceptance,
    update: updateAcceptance,
    remove: deleteAcceptance,
  }),
];
