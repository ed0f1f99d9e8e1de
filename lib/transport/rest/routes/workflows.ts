import { type Route } from './route';

export const workflowRoutes: Route[] = [];
