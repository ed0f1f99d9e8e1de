'use client';

import clsx from 'clsx';
import { FileUp, Plus, ShieldCheck, SquareTerminal, Table2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { addDataset } from '@/app/actions/apps';
import { freeName, nodeNames, sameName } from '@/lib/core/apps/definition';
import type { AppView } from '@/lib/core/apps/views';
import { UPLOADS } from '@/lib/core/uploads/connection';
import type { Page } from '@/lib/core/views';
import { Button, buttonClass } from '../ui/button';
import { DialogButton } from '../ui/dialog-button';
import { SelectField } from '../ui/fields';
import { Link } from '../ui/link';
import { EmptyState } from '../ui/states';
import { useRead } from '../ui/use-read';
import { UploadDialog } from '../uploads/upload-dialog';
import { type GraphNode, layOut } from './graph';
import { appLink, withQuery } from './links';
import { NameDialog } from './name-dialog';

const BOX = { width: 208, height: 52, across: 288, down: 76 };
const ICONS = { dataset: Table2, generated: ShieldCheck, query: SquareTerminal };

/** An arrow that passes over a column runs in the gap below its own row, behind no box. */
function arrowPath(from: GraphNode, to: GraphNode): string {
  const middle = (node: GraphNode): number => node.row * BOX.down + BOX.height / 2;
  const gap = BOX.across - BOX.width;
  const curve = (x: number, y: number, endY: number): string =>
    `C${x + gap / 2},${y} ${x + gap / 2},${endY} ${x + gap - 2},${endY}`;
  const [start, last] = [from.column * BOX.across + BOX.width, to.column * BOX.across - gap];
  const lane = middle(from) + BOX.down / 2;
  const route =
    last > start
      ? `${curve(start, middle(from), lane)} L${last},${lane} ${curve(last, lane, middle(to))}`
      : curve(start, middle(from), middle(to));
  return `M${start},${middle(from)} ${route}`;
}

function Canvas({ app, editable }: { app: AppView; editable: boolean }): ReactNode {
  const nodes = layOut(app);
  const size = {
    width: Math.max(...nodes.map(({ column }) => column)) * BOX.across + BOX.width,
    height: (Math.max(...nodes.map(({ row }) => row)) + 1) * BOX.down,
  };
  return (
    <div className="card min-h-72 overflow-auto bg-[radial-gradient(var(--color-line)_1px,transparent_1px)] bg-size-[16px_16px] p-6">
      <div className="relative" style={size}>
        <svg aria-hidden {...size} className="absolute text-soft">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="7"
            markerHeight="7"
            orient="auto"
          >
            <path d="M0,0 8,4 0,8z" fill="currentColor" />
          </marker>
          {nodes.flatMap((to) =>
            nodes
              .filter(
                (from) => from.column < to.column && to.inputs.some((input) => sameName(input, from.name)),
              )
              .map((from) => (
                <path
                  key={`${from.name} ${to.name}`}
                  d={arrowPath(from, to)}
                  fill="none"
                  stroke="currentColor"
                  markerEnd="url(#arrow)"
                />
              )),
          )}
        </svg>
        <ul aria-label="Nodes">
          {nodes.map(({ kind, name, detail, href, inputs, column, row }) => {
            const Icon = ICONS[kind];
            const className = clsx(
              'card flex size-full items-center gap-2.5 border-edge px-3',
              kind === 'generated' && 'border-dashed',
            );
            const content = (
              <>
                <Icon aria-hidden className="size-4 shrink-0 text-accent" />
                <span className="min-w-0">
                  <span className="block truncate font-mono text-xs font-medium">{name}</span>
                  <span className="block text-xs text-soft">{detail}</span>
                  {inputs.length > 0 && <span className="sr-only">Reads {inputs.join(', ')}</span>}
                </span>
              </>
            );
            return (
              <li
                key={name}
                className="absolute"
                style={{
                  left: column * BOX.across,
                  top: row * BOX.down,
                  width: BOX.width,
                  height: BOX.height,
                }}
              >
                {editable || kind === 'dataset' ? (
                  <Link href={href} className={clsx(className, 'hover:border-accent')}>
                    {content}
                  </Link>
                ) : (
                  <div className={className}>{content}</div>
                )}
              </li>
            );
          })}
        </ul>
      </div>
    </div>
  );
}

function AddDataset({ app, onClose }: { app: AppView; onClose: () => void }): ReactNode {
  const router = useRouter();
  const { data, error, refetch } = useRead<Page<{ name: string; isView: boolean }>>(
    `/api/connections/${app.connectionId}/tables`,
  );
  const [table, setTable] = useState('');
  const [uploading, setUploading] = useState(false);
  const ofUploads = app.connectionId === UPLOADS;
  const plain = table
    .toLowerCase()
    .replace(/\W+/g, '_')
    .replace(/^(?=\d)/, '_')
    .slice(0, 56);
  if (uploading) {
    return (
      <UploadDialog
        onClose={() => setUploading(false)}
        onImported={({ name }) => {
          setTable(name);
          setUploading(false);
          void refetch();
        }}
      />
    );
  }
  return (
    <NameDialog
      title="Add dataset"
      description={
        ofUploads
          ? 'An uploaded file. Its rows can be edited in the grid.'
          : `A table or view of ${app.connectionName}. It is only ever read.`
      }
      field="technicalId"
      initial={plain && freeName(plain, nodeNames(app))}
      save={(technicalId) => addDataset({ appId: app.id, table, technicalId })}
      onClose={onClose}
      onSaved={({ id }) => router.push(appLink(app.id, 'datasets', id))}
    >
      <div className="flex items-start gap-2">
        <SelectField
          label="Table"
          className="flex-1"
          error={error?.message}
          choices={[
            ['', data ? 'Choose a table' : 'Reading the tables…'],
            ...(data?.items.map(({ name, isView }) => [name, isView ? `${name} (view)` : name] as const) ??
              []),
          ]}
          value={table}
          onChange={setTable}
        />
        {ofUploads && (
          <Button icon={FileUp} className="mt-6" onClick={() => setUploading(true)}>
            Upload a file
          </Button>
        )}
      </div>
    </NameDialog>
  );
}

export function Overview({ app, editable }: { app: AppView; editable: boolean }): ReactNode {
  return (
    <>
      {editable && (
        <div className="mb-3 flex gap-2">
          <DialogButton icon={Plus} dialog={(close) => <AddDataset app={app} onClose={close} />}>
            Add dataset
          </DialogButton>
          <Link href={withQuery('/query', { appId: app.id })} className={buttonClass()}>
            <SquareTerminal aria-hidden className="size-4" />
            Add query
          </Link>
        </div>
      )}
      {nodeNames(app).length === 0 ? (
        <EmptyState icon={Table2} title="No datasets yet">
          {editable
            ? `Add ${app.connectionId === UPLOADS ? 'a file' : 'a table or a view'}, then give it rules.`
            : 'A Manager can add one.'}
        </EmptyState>
      ) : (
        <Canvas app={app} editable={editable} />
      )}
    </>
  );
}
