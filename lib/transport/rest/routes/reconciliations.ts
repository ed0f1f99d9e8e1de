import { getReconciliation, listReconciliations } from '../../../operations/reconciliations/read';
import { reconcileRun } from '../../../operations/reconciliations/reconcile';
import { startReconciliation } from '../../../operations/reconciliations/start';
import { exportRun } from '../../../operations/runs/export';
import { route, type Route } from './route';
import { RUN } from './runs';

export const reconciliationRoutes: Route[] = [
  route('GET', `${RUN}/export`, exportRun),
  route('POST', `${RUN}/reconciliation`, reconcileRun),
  route('POST', `${RUN}/reconciliations`, startReconciliation, 202),
  route('GET', `${RUN}/reconciliations`, listReconciliations),
  route('GET', '/data-comparison/reconciliations/{id}', getReconciliation),
];
