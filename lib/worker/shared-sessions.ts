import type { FrozenRun } from '../core/run/frozen';
import { SessionPool } from '../engine/session-pool';
import { reachOf } from '../operations/runs/run';

/** A changed policy, password or list of tables is noticed after no longer than this. */
const LONGEST_USE_MS = 15_000;

/** One table of a workflow or a sign-off after another uses the same sessions. `key` names which one. */
export class SharedSessions {
  private last: { key: string; pool: SessionPool; madeAt: number } | undefined;

  async of(key: string, frozen: Pick<FrozenRun, 'ends' | 'role'>): Promise<SessionPool> {
    if (this.last?.key !== key || Date.now() - this.last.madeAt > LONGEST_USE_MS)
      this.last = { key, pool: new SessionPool(await reachOf(frozen)), madeAt: Date.now() };
    return this.last.pool;
  }

  async close(): Promise<void> {
    await this.last?.pool.close();
  }
}
