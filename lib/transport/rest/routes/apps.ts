import { type Route } from './route';

export const appRoutes: Route[] = [];
