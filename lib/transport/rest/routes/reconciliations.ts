import { exportPipeline } from '../../../operations/evidence/report';
import { exportEvidence, signOffSuite } from '../../../operations/evidence/sign-off';
import { getPublicKey } from '../../../operations/evidence/signing-key';
import { cancelReconciliation } from '../../../operations/reconciliations/cancel';
import {
  getReconciliation,
  listAllReconciliations,
  listReconciliations,
  listSuiteReconciliations,
} from '../../../operations/reconciliations/read';
import { reconcileRun, reconcileSuite } from '../../../operations/reconciliations/reconcile';
import { startReconciliation } from '../../../operations/reconciliations/start';
import { startSuiteReconciliation } from '../../../operations/reconciliations/start-suite';
import { startUndo, undoReconciliation, undoSuite } from '../../../operations/reconciliations/undo';
import { exportRun } from '../../../operations/runs/export';
import { route, type Route } from './route';
import { RUN } from './runs';

const RECONCILIATIONS = '/data-comparison/reconciliations';
const SUITE = '/api/suites/{id}';

export const reconciliationRoutes: Route[] = [
  route('GET', `${RUN}/export`, exportRun),
  route('GET', '/api/pipelines/{id}/export', exportPipeline),
  route('GET', `${SUITE}/evidence`, exportEvidence),
  route('POST', `${SUITE}/sign-off`, signOffSuite),
  route('GET', '/api/evidence/public-key', getPublicKey),
  route('POST', `${RUN}/reconciliation`, reconcileRun),
  route('POST', `${RUN}/reconciliations`, startReconciliation, 202),
  route('GET', `${RUN}/reconciliations`, listReconciliations),
  route('GET', RECONCILIATIONS, listAllReconciliations),
  route('GET', `${RECONCILIATIONS}/{id}`, getReconciliation),
  route('POST', `${RECONCILIATIONS}/{id}/cancel`, cancelReconciliation),
  route('POST', `${RECONCILIATIONS}/{id}/undo`, undoReconciliation),
  route('POST', `${RECONCILIATIONS}/{id}/undos`, startUndo, 202),
  route('POST', `${SUITE}/reconciliation`, reconcileSuite),
  route('POST', `${SUITE}/reconciliations`, startSuiteReconciliation, 202),
  route('GET', `${SUITE}/reconciliations`, listSuiteReconciliations),
  route('POST', `${SUITE}/undo`, undoSuite),
];
