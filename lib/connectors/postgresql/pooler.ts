/** A pooler may lend each transaction another backend, and that backend to a stranger next. */
import type pg from 'pg';

export type Send = <T extends object>(sql: string, values?: unknown[]) => Promise<pg.QueryResult<T>>;

/** Longer than a pooler with a free backend takes to answer. */
const PATIENCE_MS = 100;
const waits = new Set<{ since: number }>();

/** Marks a request that the pooler answers only once a backend is free. */
export function queued<T>(request: Promise<T>): Promise<T> {
  const wait = { since: performance.now() };
  waits.add(wait);
  return request.finally(() => waits.delete(wait));
}

/**
 * A merge reads no further on one side until the other has answered. If that one waits for a backend, the scans of
 * this thread must give theirs back, or a small pool would be full of scans that wait for each other.
 */
export function isBackendAwaited(): boolean {
  return [...waits].some(({ since }) => performance.now() - since > PATIENCE_MS);
}

const SESSION_SETTING = /^SET (\w+ = .*)$/s;

/** Makes a session out of transactions: each begins with the session's settings, which end with it. */
export class Lease {
  /** Until we end the transaction. Only so long can a request to cancel reach nobody else's query. */
  holdsBackend = false;
  private settings: string[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly send: Send,
    private readonly readOnly: boolean,
  ) {}

  /** Keeps settings for every later transaction, if the server takes them. */
  async set(settings: string[]): Promise<pg.QueryResult<never>> {
    const result = await this.within<never>(locally(settings).join('; '));
    this.settings = [...this.settings.filter((setting) => !settings.includes(setting)), ...settings];
    return result;
  }

  /** Runs one statement as a direct connection would. */
  query<T extends object>(sql: string, values?: unknown[]): Promise<pg.QueryResult<T>> {
    const result = this.turn.then((): Promise<pg.QueryResult<T>> => {
      const setting = SESSION_SETTING.exec(sql)?.[1];
      if (setting) return this.set([setting]);
      if (/^BEGIN\b/.test(sql)) return this.begin(sql);
      return /^(?:COMMIT|ROLLBACK)$/.test(sql) ? this.end(sql) : this.within(sql, values);
    });
    this.turn = result.catch(() => undefined);
    return result;
  }

  /** For a query that does not go through the driver. Its caller sends what the result gives as soon as it is answered. */
  async beginFor(sql: string): Promise<(() => string) | undefined> {
    await this.turn;
    if (this.holdsBackend) return undefined;
    await this.begin('BEGIN');
    return () => {
      this.holdsBackend = false;
      // A user's SQL may take a session's lock, which outlives a rollback.
      return /pg_(?:try_)?advisory_lock/i.test(sql)
        ? 'ROLLBACK; SELECT pg_advisory_unlock_all()'
        : 'ROLLBACK';
    };
  }

  private async within<T extends object>(sql: string, values?: unknown[]): Promise<pg.QueryResult<T>> {
    if (this.holdsBackend) return this.send(sql, values);
    await this.begin('BEGIN');
    const result = await this.send<T>(sql, values).catch((error: unknown) => this.fail(error));
    await this.end(this.readOnly ? 'ROLLBACK' : 'COMMIT');
    return result;
  }

  private async begin<T extends object>(sql: string): Promise<pg.QueryResult<T>> {
    const all = [sql, ...(this.readOnly ? ['SET TRANSACTION READ ONLY'] : []), ...locally(this.settings)];
    const result = await queued(this.send<T>(all.join('; '))).catch((error: unknown) => this.fail(error));
    this.holdsBackend = true;
    return result;
  }

  private end<T extends object>(sql: string): Promise<pg.QueryResult<T>> {
    this.holdsBackend = false;
    return this.send(sql);
  }

  private async fail(error: unknown): Promise<never> {
    // If this fails too, the connection is gone and the pooler has dropped the backend.
    await this.end('ROLLBACK').catch(() => undefined);
    throw error;
  }
}

function locally(settings: string[]): string[] {
  return settings.map((setting) => `SET LOCAL ${setting}`);
}
