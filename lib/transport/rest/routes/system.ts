import { getMetrics } from '../../../operations/system/metrics';
import { getRetention, setRetention } from '../../../operations/system/retention';
import { getSystem } from '../../../operations/system/status';
import { route, type Route } from './route';

export const systemRoutes: Route[] = [
  route('GET', '/api/metrics', getMetrics),
  route('GET', '/api/system', getSystem),
  route('GET', '/api/settings/retention', getRetention),
  route('PATCH', '/api/settings/retention', setRetention),
  route('PUT', '/api/settings/retention', setRetention),
];
