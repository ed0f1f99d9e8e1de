import { getApp, listApps } from '../../../operations/apps/read';
import {
  createApp,
  deleteApp,
  discardAppDraft,
  openAppDraft,
  updateApp,
} from '../../../operations/apps/write';
import { countDatasetRows, listDatasetColumns, listDatasetRows } from '../../../operations/datasets/rows';
import { createDataset, datasets, updateDataset } from '../../../operations/datasets/write';
import { createAppPage, getWidgetResult, pages, updateAppPage } from '../../../operations/pages/pages';
import { appQueries, createAppQuery, updateAppQuery } from '../../../operations/queries/app-queries';
import {
  getGeneratedNode,
  listConnectionTables,
  queryApp,
  queryConnection,
} from '../../../operations/queries/run';
import {
  createSavedQuery,
  deleteSavedQuery,
  getSavedQuery,
  listSavedQueries,
  updateSavedQuery,
} from '../../../operations/queries/saved-queries';
import { getRule, listRules } from '../../../operations/rules/read';
import { getDifferenceQuery, traceDifference } from '../../../operations/rules/trace';
import { createRule, deleteRule, previewRule, updateRule } from '../../../operations/rules/write';
import { appRuns, appVersions, getVersionResult } from '../../../operations/snapshots/history';
import { publishApp, runApp } from '../../../operations/snapshots/take';
import { collection, route, type Route } from './route';

const APP = '/api/apps/{appId}';
const DATASET = '/api/datasets/{datasetId}';
const CONNECTION = '/api/connections/{connectionId}';
const DIFFERENCE = '/data-comparison/runs/{jobId}/differences/{id}';

const datasetVerbs = { ...datasets, create: createDataset, update: updateDataset };
const ruleVerbs = {
  list: listRules,
  create: createRule,
  get: getRule,
  update: updateRule,
  remove: deleteRule,
};

/** A member can also be reached by its id alone. */
function members(path: string, verbs: Parameters<typeof collection>[1]): Route[] {
  return collection(path, verbs).filter((member) => member.path !== path);
}

function history(path: string, { list, get, remove }: typeof appRuns, create: typeof runApp): Route[] {
  return [
    route('GET', path, list),
    route('POST', path, create, 201),
    route('GET', `${path}/{id}`, get),
    route('DELETE', `${path}/{id}`, remove),
  ];
}

export const appRoutes: Route[] = [
  ...collection('/api/apps', {
    list: listApps,
    create: createApp,
    get: getApp,
    update: updateApp,
    remove: deleteApp,
  }),
  route('POST', `${APP}/draft`, openAppDraft),
  route('DELETE', `${APP}/draft`, discardAppDraft),

  ...collection(`${APP}/datasets`, datasetVerbs),
  ...members('/api/datasets', datasetVerbs),
  route('GET', `${DATASET}/rows`, listDatasetRows),
  route('GET', `${DATASET}/count`, countDatasetRows),
  route('GET', `${DATASET}/columns`, listDatasetColumns),
  route('POST', `${DATASET}/rules/preview`, previewRule),
  ...collection(`${DATASET}/rules`, ruleVerbs),
  ...members('/api/rules', ruleVerbs),

  route('POST', `${APP}/query`, queryApp),
  route('GET', `${APP}/generated/{node}`, getGeneratedNode),
  ...collection(`${APP}/queries`, { ...appQueries, create: createAppQuery, update: updateAppQuery }),
  ...collection(`${APP}/pages`, { ...pages, create: createAppPage, update: updateAppPage }),
  route('GET', '/api/pages/{pageId}/widgets/{index}', getWidgetResult),

  ...history(`${APP}/runs`, appRuns, runApp),
  ...history(`${APP}/versions`, appVersions, publishApp),
  route('GET', `${APP}/versions/{id}/queries/{queryId}`, getVersionResult),

  route('POST', `${CONNECTION}/query`, queryConnection),
  route('GET', `${CONNECTION}/tables`, listConnectionTables),
  ...collection(`${CONNECTION}/queries`, {
    list: listSavedQueries,
    create: createSavedQuery,
    get: getSavedQuery,
    update: updateSavedQuery,
    remove: deleteSavedQuery,
  }),

  route('GET', `${DIFFERENCE}/rules`, traceDifference),
  route('GET', `${DIFFERENCE}/query`, getDifferenceQuery),
];
