import { type Route } from './route';

export const schedulerRoutes: Route[] = [];
