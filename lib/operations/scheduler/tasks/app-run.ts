import type { FieldErrors } from '../../../core/errors';
import type { TaskAction } from '../../../core/scheduler/action';
import { countOf } from '../../../core/wording';
import { store } from '../../../store/client';
import { found } from '../../inputs';
import { toSnapshotView } from '../../snapshots/snapshot';
import { runApp } from '../../snapshots/take';
import type { Task } from './task';

async function nameOf(id: string): Promise<string | undefined> {
  return (await store().app.findUnique({ where: { id }, select: { name: true } }))?.name;
}

export const appRun: Task<TaskAction<'app_run'>> = {
  blocks: true,

  async check({ app_id: id }): Promise<FieldErrors> {
    return (await nameOf(id)) ? {} : { app_id: `names no app: "${id}"` };
  },

  subjects: async ({ app_id: id }) => [{ id, label: (await nameOf(id)) ?? 'Deleted app' }],

  async advance({ app_id: appId }, { started, caller }) {
    const name = await nameOf(appId);
    if (!name) return { status: 'failed', message: `The app ${appId} has been deleted.` };
    const id = started[0] ?? (await runApp(caller, { appId })).id;
    // Judged with no policy, or a dataset that the owner may not see would pass. Only the count is told.
    const snapshot = found(await store().appSnapshot.findUnique({ where: { id } }), 'run of the app', id);
    const { status, failingRows } = toSnapshotView(snapshot, null);
    const findings = `${countOf(failingRows, 'row fails', 'rows fail')} a rule`;
    const unchecked = status === 'FAILED' ? ', and not every dataset could be checked. Its run says why' : '';
    return {
      status: status === 'COMPLETED' ? 'completed' : 'failed',
      message: `App "${name}": ${findings}${unchecked}.`,
    };
  },

  link: ({ app_id }, _appId, id) => `/apps/${app_id}/history/${id}`,
};
