'use client';

import type { ReactNode } from 'react';
import type { AppView, SnapshotView } from '@/lib/core/apps/views';
import { ResultWidget } from '../app-pages/widgets';
import { DataTab } from '../data-grid/data-tab';
import { LinkTabs } from '../ui/link-tabs';
import { PageHeader } from '../ui/page-header';
import { Time } from '../ui/time';
import { SnapshotVerdict } from './history';
import { appLink, withQuery } from './links';

interface Props {
  app: AppView;
  snapshot: SnapshotView;
  kind: 'Run' | 'Version';
  /** The dataset or query on show. */
  nodeId: string | undefined;
}

export function SnapshotPage({ app, snapshot, kind, nodeId }: Props): ReactNode {
  const { id, datasets, queries } = snapshot;
  const nodes = [...datasets, ...queries];
  const node =
    nodes.find((own) => own.id === nodeId) ?? datasets.find(({ failingRows }) => failingRows) ?? nodes[0];
  const linkTo = (to: string | undefined): string => withQuery(appLink(app.id, 'history', id), { node: to });
  return (
    <>
      <PageHeader
        title={`${kind} ${snapshot.number}`}
        trail={[
          ['/apps', 'Apps'],
          [appLink(app.id), app.name],
          [appLink(app.id, 'history'), 'History'],
        ]}
        description={
          <>
            <SnapshotVerdict snapshot={snapshot} /> · by the rules and rows of{' '}
            <Time value={snapshot.createdAt} /> · {snapshot.createdBy}
          </>
        }
      />
      {node && (
        <LinkTabs
          label="Kept nodes"
          tabs={nodes.map((own) => [linkTo(own.id), own.technicalId])}
          current={linkTo(node.id)}
        />
      )}
      {!node ? (
        <p className="card py-10 text-center text-soft">It kept no dataset.</p>
      ) : 'checks' in node ? (
        <DataTab key={node.id} datasetId={node.id} snapshotId={id} />
      ) : (
        <div className="card overflow-hidden">
          <ResultWidget
            label={node.technicalId}
            path={`/api/apps/${app.id}/versions/${id}/queries/${node.id}`}
          />
        </div>
      )}
    </>
  );
}
