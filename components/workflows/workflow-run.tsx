'use client';

import { Copy, FileCode2, Pencil } from 'lucide-react';
import dynamic from 'next/dynamic';
import { useRouter, useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { remove } from '@/app/actions/workflows';
import { isActive } from '@/lib/core/run/summary';
import { countOf, formatCount } from '@/lib/core/wording';
import type { WorkflowResult } from '@/lib/core/workflow/results';
import { groupNames, groupOf } from '@/lib/core/workflow/verdict';
import { deleteItem } from '../ui/confirm-dialog';
import { TextField } from '../ui/fields';
import { Menu } from '../ui/menu';
import { Note } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { useRead } from '../ui/use-read';
import { setAddress } from '../validator/use-runs';
import { savedWorkflowLink, WORKFLOWS_TRAIL } from './links';
import { Matrix } from './matrix';
import { RunControls } from './run-controls';
import { TableDialog } from './table-dialog';
import { WorkflowSummary } from './workflow-summary';

/** The editor is large, and most visits never open it. */
const YamlDialog = dynamic(() => import('./yaml-dialog').then((module) => module.YamlDialog));

const every = (run: WorkflowResult | undefined): number => (!run || isActive(run.status) ? 1000 : 30_000);

interface Props {
  initial: WorkflowResult;
  mayRun: boolean;
  mayEdit: boolean;
}

export function WorkflowRun({ initial, mayRun, mayEdit }: Props): ReactNode {
  const router = useRouter();
  const query = useSearchParams();
  const live = useRead(`/api/workflows/${initial.id}`, { every });
  const run = live.data ?? initial;
  const [search, setSearch] = useState('');

  const filter = groupNames.find((group) => group === query.get('show'));
  const needle = search.trim().toLowerCase();
  const tables = run.tables.filter(
    (table) => (!filter || groupOf(table) === filter) && table.name.toLowerCase().includes(needle),
  );
  const opened = run.tables.find(({ position }) => String(position) === query.get('table'));
  const deletion = deleteItem({
    title: 'Delete this run?',
    text: 'Its results go with it, but row differences stay in the Validator. No table is touched.',
    action: () => remove({ id: run.id }),
    onDone: () => router.push('/workflows'),
  });

  return (
    <>
      <PageHeader
        title={run.name}
        description={`From ${run.sourceName} to ${run.targetName}`}
        trail={WORKFLOWS_TRAIL}
      >
        <Menu
          label="Run actions"
          items={[
            {
              label: 'Show the file',
              icon: FileCode2,
              dialog: (close) => <YamlDialog run={run} onClose={close} />,
            },
            run.savedWorkflowId !== null && {
              label: 'Open the saved workflow',
              icon: Pencil,
              href: savedWorkflowLink(run.savedWorkflowId),
            },
            mayEdit && {
              label: 'Edit as a new workflow',
              icon: Copy,
              href: `/workflows/new?from=${run.id}`,
            },
            mayEdit && !isActive(run.status) && { ...deletion, label: 'Delete run' },
          ]}
        />
      </PageHeader>
      <Note kind="error" className="mb-4">
        {live.error?.message}
      </Note>
      <WorkflowSummary run={run} filter={filter} onFilter={(show) => setAddress({ show: show ?? null })}>
        {mayRun && <RunControls run={run} />}
      </WorkflowSummary>
      <section aria-label="Tables" className="card mt-4">
        <div className="flex items-center gap-3 border-b px-3 py-2">
          <TextField
            bare
            type="search"
            label="Find a table"
            placeholder="Find a table"
            className="w-64"
            value={search}
            onChange={setSearch}
          />
          <p className="text-xs text-soft">
            {tables.length < run.tables.length && `${formatCount(tables.length)} of `}
            {countOf(run.tables.length, 'table')}
          </p>
        </div>
        <Matrix
          tables={tables}
          paused={run.paused}
          onOpen={({ position }, tab) => setAddress({ table: String(position), tab })}
        />
      </section>

      {opened && (
        <TableDialog
          key={opened.position}
          workflowId={run.id}
          table={opened}
          tab={query.get('tab')}
          onTab={(tab) => setAddress({ tab })}
          onClose={() => setAddress({ table: null, tab: null })}
        />
      )}
    </>
  );
}
