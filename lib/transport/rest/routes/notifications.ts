import { type Route } from './route';

export const notificationRoutes: Route[] = [];
