'use client';

import { Database, FileUp, Pencil, Plus, Shield, ShieldAlert, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { UPLOADS } from '@/lib/core/uploads/connection';
import type { Action, ConnectionView } from '@/lib/core/views';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { Menu } from '../ui/menu';
import { Badge } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { TableHead } from '../ui/table-head';
import { UploadDialog } from '../uploads/upload-dialog';
import { ConnectionDialog, type ConnectionSetup } from './connection-dialog';

interface Props {
  connections: ConnectionView[];
  /** Absent for a role that may only look. */
  setup?: ConnectionSetup & Record<'remove' | 'accept', Action<{ id: string }>>;
  mayEditPolicy: boolean;
}

export function ConnectionList({ connections, setup, mayEditPolicy }: Props): ReactNode {
  const [open, setOpen] = useState<{
    edit?: ConnectionView;
    remove?: ConnectionView;
    accept?: ConnectionView;
  }>();
  const [uploading, setUploading] = useState(false);
  const router = useRouter();
  const close = (): void => setOpen(undefined);
  const { remove: removed, accept: accepted } = open ?? {};
  return (
    <>
      <PageHeader title="Connections" description="The databases that pipelines read from and compare with.">
        {setup && (
          <Button icon={FileUp} onClick={() => setUploading(true)}>
            Upload a file
          </Button>
        )}
        {setup && (
          <Button look="primary" icon={Plus} onClick={() => setOpen({})}>
            Add connection
          </Button>
        )}
      </PageHeader>
      {connections.length === 0 ? (
        <EmptyState icon={Database} title="No connections yet">
          {setup
            ? 'Add one for the source and one for the target, then join them in a pipeline.'
            : 'A Manager can add them.'}
        </EmptyState>
      ) : (
        <div className="card">
          <table className="data-table">
            <TableHead columns={{ Name: '', Type: '', Address: '', 'Time zone': '' }} actions="w-12" />
            <tbody>
              {connections.map((connection) => (
                <tr key={connection.id}>
                  <td className="font-medium wrap-anywhere">
                    {connection.id === UPLOADS ? (
                      <Link href="/uploads" className="link">
                        {connection.name}
                      </Link>
                    ) : (
                      connection.name
                    )}{' '}
                    {connection.hasPolicy && <Badge>Access policy</Badge>}
                  </td>
                  <td>{connection.engineLabel}</td>
                  <td className="font-mono text-xs wrap-anywhere text-soft">
                    {connection.url}
                    {connection.tlsIssuer && (
                      <div className="font-sans">TLS certificate issued by {connection.tlsIssuer}</div>
                    )}
                  </td>
                  <td className="text-soft">{connection.timeZone}</td>
                  <td>
                    <Menu
                      label={`Actions for ${connection.name}`}
                      items={[
                        connection.id === UPLOADS && { label: 'Open', icon: FileUp, href: '/uploads' },
                        setup !== undefined &&
                          connection.id !== UPLOADS && {
                            label: 'Edit',
                            icon: Pencil,
                            onSelect: () => setOpen({ edit: connection }),
                          },
                        setup !== undefined &&
                          connection.tlsIssuer !== null && {
                            label: 'Accept TLS change',
                            icon: ShieldAlert,
                            onSelect: () => setOpen({ accept: connection }),
                          },
                        mayEditPolicy && {
                          label: 'Data access policy',
                          icon: Shield,
                          href: `/connections/${connection.id}/policy`,
                        },
                        setup !== undefined &&
                          connection.id !== UPLOADS && {
                            label: 'Delete',
                            icon: Trash2,
                            danger: true,
                            onSelect: () => setOpen({ remove: connection }),
                          },
                      ]}
                    />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {setup && open && !removed && !accepted && (
        <ConnectionDialog saved={open.edit} setup={setup} onClose={close} />
      )}
      {uploading && (
        <UploadDialog onClose={() => setUploading(false)} onImported={() => router.push('/uploads')} />
      )}
      {setup && accepted && (
        <ConfirmDialog
          title={`Accept a TLS change on ${accepted.name}?`}
          label="Accept"
          action={() => setup.accept({ id: accepted.id })}
          onClose={close}
        >
          Its certificate was issued by {accepted.tlsIssuer}. If the server now has another issuer, or no TLS,
          Rowproof will send it the password all the same. Accept only a change that you know of.
        </ConfirmDialog>
      )}
      {setup && removed && (
        <ConfirmDialog
          title={`Delete ${removed.name}?`}
          label="Delete"
          action={() => setup.remove({ id: removed.id })}
          onClose={close}
        >
          Rowproof forgets its password. The database itself is not touched.
        </ConfirmDialog>
      )}
    </>
  );
}
