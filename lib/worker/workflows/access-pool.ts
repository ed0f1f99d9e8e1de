import { Databases } from '../../engine/databases';
import type { Access } from '../../engine/workflow/table-plan';
import { reachOf } from '../../operations/runs/run';
import { frozenWorkflowOf, type WorkflowHead } from '../../operations/workflows/workflow';

const IDLE_MS = 1000;
/** A changed policy, password or list of tables is noticed after no longer than this. */
const LONGEST_USE_MS = 15_000;

interface Idle {
  key: string;
  access: Access;
  openedAt: number;
  timer: NodeJS.Timeout;
}

/** Keeps a lane's sessions open from one job of a workflow to the next: for a small table, connecting costs more than comparing. */
export class AccessPool {
  private idle: Idle | undefined;

  /** When `signal` aborts, the queries stop on the servers and its reason is what is thrown. */
  async use<T>(
    workflow: WorkflowHead,
    signal: AbortSignal,
    work: (access: Access) => Promise<T>,
  ): Promise<T> {
    // A re-run of the same workflow is meant to see what has changed since.
    const key = `${workflow.id} ${workflow.round}`;
    const kept = await this.take(key);
    const openedAt = kept?.openedAt ?? Date.now();
    const reach = kept?.access ?? (await reachOf(frozenWorkflowOf(workflow)));
    const databases = 'databases' in reach ? reach.databases : new Databases(reach.ends);
    const close = (): void => void databases.close();
    signal.addEventListener('abort', close);
    try {
      signal.throwIfAborted();
      const access = kept?.access ?? {
        databases,
        restrictions: reach.restrictions,
        sessions: await databases.readBoth(),
      };
      const result = await work(access);
      signal.throwIfAborted();
      this.idle = { key, access, openedAt, timer: setTimeout(() => void this.close(), IDLE_MS) };
      return result;
    } catch (error) {
      await databases.close();
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', close);
    }
  }

  async close(): Promise<void> {
    await this.take(undefined);
  }

  /** Closes the idle sessions unless they are the ones asked for. */
  private async take(key: string | undefined): Promise<Idle | undefined> {
    const { idle } = this;
    this.idle = undefined;
    clearTimeout(idle?.timer);
    if (idle && idle.key === key && Date.now() - idle.openedAt < LONGEST_USE_MS) return idle;
    await idle?.access.databases.close();
    return undefined;
  }
}
