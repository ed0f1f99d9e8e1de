import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { QueryStudio } from '@/components/query/query-studio';
import { NotAllowed } from '@/components/shell/not-allowed';
import { may } from '@/lib/core/access/roles';
import { UPLOADS } from '@/lib/core/uploads/connection';
import { listApps } from '@/lib/operations/apps/read';
import { listConnections } from '@/lib/operations/connections/read';
import { listSavedQueries } from '@/lib/operations/queries/saved-queries';
import { getDifferenceQuery } from '@/lib/operations/rules/trace';
import { actionOf } from '@/lib/transport/action';
import { ALL, pageCaller, type Visit } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Query Studio' };

export default async function Page({ searchParams }: Visit): Promise<ReactNode> {
  const fields = await searchParams;
  const caller = await pageCaller(`/query?${new URLSearchParams(fields)}`);
  if (!may(caller.role, 'configure')) return <NotAllowed title="Query Studio" permission="configure" />;
  const { jobId, differenceId: id, side } = fields;
  const linked = jobId ? await actionOf(getDifferenceQuery)({ jobId, id, side }) : undefined;
  const row = linked?.ok ? linked.value : undefined;
  const [{ items: connections }, { items: apps }] = [
    await listConnections(caller, { ...ALL, builtIn: fields.connectionId === UPLOADS }),
    await listApps(caller, ALL),
  ];
  const app = apps.find((own) => own.id === fields.appId);
  const wanted = app?.connectionId ?? row?.connectionId ?? fields.connectionId;
  const connectionId = (connections.find((own) => own.id === wanted) ?? connections[0])?.id;
  const saved =
    app?.queries.map((query) => ({ ...query, name: query.technicalId })) ??
    (connectionId ? (await listSavedQueries(caller, { connectionId, ...ALL })).items : []);
  return (
    <QueryStudio
      {...{ connections, apps, saved }}
      target={connectionId ? { connectionId, app } : undefined}
      queryId={fields.queryId}
      sql={row?.sql}
      failure={linked?.ok === false ? linked.error.message : undefined}
    />
  );
}
