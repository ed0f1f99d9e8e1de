import type { PageProps } from '@/components/scheduler/automation-page';
import type { Targets } from '@/components/scheduler/targets';
import type { Page } from '@/lib/core/views';
import { listApps } from '@/lib/operations/apps/read';
import type { Caller } from '@/lib/operations/operation';
import { listPipelines } from '@/lib/operations/pipelines/read';
import { listSavedWorkflows } from '@/lib/operations/workflow-files/read';
import { ALL, pageCaller } from '@/lib/transport/page';

export type Query = Promise<Record<string, string>>;

type Named = Targets['pipelines'];

async function names(list: Promise<Page<Named[number]>>): Promise<Named> {
  return (await list).items.map(({ id, name }) => ({ id, name }));
}

/** What both scheduler pages need. A link from a mail keeps its query through the sign-in. */
export async function schedulerProps(
  path: string,
  query: Query,
): Promise<{ caller: Caller } & Pick<PageProps<never>, 'user' | 'targets'>> {
  const search = String(new URLSearchParams(await query));
  const caller = await pageCaller(search ? `${path}?${search}` : path);
  return {
    caller,
    user: { id: caller.id, role: caller.role },
    targets: {
      pipelines: await names(listPipelines(caller, ALL)),
      workflows: await names(listSavedWorkflows(caller, ALL)),
      apps: await names(listApps(caller, ALL)),
    },
  };
}
