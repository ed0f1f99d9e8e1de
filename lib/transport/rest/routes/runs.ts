import { getOverview, listStatuses } from '../../../operations/overview/read';
import { getBreakdown } from '../../../operations/runs/breakdown';
import { cancelRun } from '../../../operations/runs/cancel';
import { listCauses } from '../../../operations/runs/causes';
import { cancelOrDeleteRun } from '../../../operations/runs/delete';
import { listDifferenceIds, listDifferences } from '../../../operations/runs/differences';
import { getRun, listRuns } from '../../../operations/runs/read';
import { resumeRun } from '../../../operations/runs/resume';
import { startRun } from '../../../operations/runs/start';
import { listSignoffFindings, listSignoffTables } from '../../../operations/suites/board';
import { cancelSuite, deleteSuite } from '../../../operations/suites/end';
import { getSuite, listSuites } from '../../../operations/suites/read';
import { startSuite, validateAll } from '../../../operations/suites/start';
import { route, type Route } from './route';

export const RUN = '/data-comparison/runs/{jobId}';

export const runRoutes: Route[] = [
  route('GET', '/api/overview', getOverview),
  route('GET', '/api/overview/entities', listStatuses),
  route('POST', '/api/overview/validate', validateAll, 202),
  route('POST', '/api/pipelines/{pipelineId}/suites', startSuite, 202),
  route('GET', '/api/pipelines/{pipelineId}/suites', listSuites),
  route('GET', '/api/suites', listSuites),
  route('GET', '/api/suites/{id}', getSuite),
  route('DELETE', '/api/suites/{id}', deleteSuite),
  route('POST', '/api/suites/{id}/cancel', cancelSuite),
  route('GET', '/api/suites/{id}/tables', listSignoffTables),
  route('GET', '/api/suites/{id}/findings', listSignoffFindings),
  route('POST', '/data-comparison/runs', startRun, 202),
  route('GET', '/data-comparison/runs', listRuns),
  route('GET', RUN, getRun),
  route('DELETE', RUN, cancelOrDeleteRun),
  route('POST', `${RUN}/cancel`, cancelRun),
  route('POST', `${RUN}/resume`, resumeRun, 202),
  route('GET', `${RUN}/differences`, listDifferences),
  route('GET', `${RUN}/differences/ids`, listDifferenceIds),
  route('GET', `${RUN}/causes`, listCauses),
  route('GET', `${RUN}/breakdown`, getBreakdown),
];
