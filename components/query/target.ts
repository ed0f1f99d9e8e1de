import type { AppView } from '@/lib/core/apps/views';

/** What a query runs on: a connection, or an app on it. */
export interface Target {
  connectionId: string;
  app?: AppView;
}

export interface SavedEntry {
  id: string;
  name: string;
  sql: string;
  version: string;
  inputTables?: string[];
}

export function addressOf({ connectionId, app }: Target): { appId: string } | { connectionId: string } {
  return app ? { appId: app.id } : { connectionId };
}
