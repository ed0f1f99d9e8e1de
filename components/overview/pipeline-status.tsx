'use client';

import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Coverage, EntityStatus, SyncState } from '@/lib/core/overview';
import type { PipelineView } from '@/lib/core/views';
import { countOf } from '@/lib/core/wording';
import { validatorLink } from '../links';
import { RouteLine } from '../pipelines/route-line';
import { Age } from '../ui/age';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Table } from '../ui/table';
import { CoverageLine } from './coverage';
import { LastVerdict } from './last-verdict';
import { OutcomeStrip, Trend } from './recent-runs';
import { StateIcon } from './state-icon';

interface Props {
  pipeline: PipelineView;
  state: SyncState;
  coverage: Coverage;
  /** Those on this page. */
  entities: EntityStatus[];
  busy: boolean;
  onValidate?: (pipelineId: string) => void;
}

export function PipelineStatus({ pipeline, state, coverage, entities, busy, onValidate }: Props): ReactNode {
  const page = `/pipelines/${pipeline.id}`;
  return (
    <section className="card min-w-0">
      <div className="flex min-h-12 items-center gap-4 py-1.5 pr-2 pl-4">
        <StateIcon state={state} className="-mr-2 size-4" />
        <h2 className="min-w-0 truncate text-[0.9375rem] font-semibold">
          <Link href={page} className="hover:underline">
            {pipeline.name}
          </Link>
        </h2>
        <RouteLine pipeline={pipeline} />
        <span className="ml-auto whitespace-nowrap">
          <CoverageLine of={[{ coverage }]} />
        </span>
        <Link href={page} className="link mr-2 whitespace-nowrap">
          {pipeline.entityCount === 0
            ? 'No entities yet'
            : countOf(pipeline.entityCount, 'entity', 'entities')}
        </Link>
        {onValidate && pipeline.entityCount > 0 && (
          <Button
            icon={Play}
            aria-label={`Validate ${pipeline.name}`}
            disabled={busy}
            onClick={() => onValidate(pipeline.id)}
          >
            Validate
          </Button>
        )}
      </div>
      {entities.length > 0 && (
        <Table
          className="table-fixed border-t [&_:is(td,th):first-child]:pl-4 [&_td]:h-9"
          columns={{ 'Entity and last verdict': '', Checked: 'w-32', 'Recent runs': 'w-42', Trend: 'w-52' }}
        >
          {entities.map((entity) => (
            <tr key={entity.id} className="hover:bg-sunken">
              <td>
                <Link href={validatorLink(entity)} className="flex h-8 items-center gap-2">
                  <span
                    className="w-[30%] max-w-64 shrink-0 truncate font-mono text-xs font-medium"
                    title={entity.sourceTable}
                  >
                    {entity.sourceTable}
                  </span>
                  <LastVerdict entity={entity} />
                </Link>
              </td>
              <td className="text-xs text-soft">
                {entity.last ? <Age value={entity.last.startedAt} /> : 'Never'}
              </td>
              <td className="relative">
                <OutcomeStrip recent={entity.recent} />
              </td>
              <td className="text-xs">
                <Trend entity={entity} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </section>
  );
}
