import { createJob, jobs, previewJob, updateJob } from '../../../operations/scheduler/jobs';
import {
  createTrigger,
  regenerateTriggerToken,
  triggers,
  updateTrigger,
} from '../../../operations/scheduler/triggers';
import { validatePipeline } from '../../../operations/scheduler/validate';
import { type AnyOperation, collection, route, type Route } from './route';

function automationRoutes(
  path: string,
  shared: typeof jobs | typeof triggers,
  create: AnyOperation,
  update: AnyOperation,
): Route[] {
  return [
    ...collection(path, { ...shared, create, update }),
    route('PATCH', `${path}/{id}/status`, shared.setStatus),
    route('POST', `${path}/{id}/run`, shared.run),
    route('POST', `${path}/{id}/take-over`, shared.takeOver),
    route('GET', `${path}/{id}/history`, shared.history),
  ];
}

/** The incoming webhook takes no sign-in, so it is not among these: see `fire-trigger.ts`. */
export const schedulerRoutes: Route[] = [
  route('GET', '/api/jobs/preview', previewJob),
  ...automationRoutes('/api/jobs', jobs, createJob, updateJob),
  ...automationRoutes('/api/triggers', triggers, createTrigger, updateTrigger),
  route('POST', '/api/triggers/{id}/regenerate-token', regenerateTriggerToken),
  route('POST', '/api/pipelines/{id}/validate', validatePipeline),
];
