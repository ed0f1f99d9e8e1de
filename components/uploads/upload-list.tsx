'use client';

import { FileUp, Globe, Shield, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { remove, rename } from '@/app/actions/uploads';
import type { UploadView } from '@/lib/core/uploads/views';
import type { ConnectionView } from '@/lib/core/views';
import { countOf, formatCount } from '@/lib/core/wording';
import { withQuery } from '../apps/links';
import { renameItem } from '../apps/name-dialog';
import { Age } from '../ui/age';
import { deleteItem } from '../ui/confirm-dialog';
import { DialogButton, type DialogOf } from '../ui/dialog-button';
import { Menu, type MenuItem } from '../ui/menu';
import { Badge } from '../ui/note';
import { PageHeader } from '../ui/page-header';
import { EmptyState } from '../ui/states';
import { Table } from '../ui/table';
import { UploadDialog } from './upload-dialog';
import { ZoneDialog } from './zone-dialog';

interface Props {
  connection: ConnectionView;
  uploads: UploadView[];
  mayEdit: boolean;
  mayEditPolicy: boolean;
}

function menuOf(upload: UploadView): MenuItem[] {
  const { id } = upload;
  return [
    {
      label: 'Import again',
      icon: FileUp,
      dialog: (close) => <UploadDialog replaced={upload} onClose={close} />,
    },
    renameItem({
      title: 'Rename upload',
      description: 'Saved SQL and workflow files that name it must be changed by hand.',
      field: 'name',
      initial: upload.name,
      saved: upload,
      save: (name, seen) => rename({ id, name, ...seen }),
    }),
    deleteItem({
      title: `Delete ${upload.name}?`,
      text: 'Its rows and edits are gone for good. Earlier runs and published versions keep what they hold.',
      action: () => remove({ id }),
    }),
  ];
}

export function UploadList({ connection, uploads, mayEdit, mayEditPolicy }: Props): ReactNode {
  const zone: DialogOf = (close) => <ZoneDialog connection={connection} onClose={close} />;
  return (
    <>
      <PageHeader
        title={connection.name}
        description="Each file here is a table: the source of an entity, or a dataset that can be edited."
        trail={[['/connections', 'Connections']]}
      >
        {mayEdit && (
          <>
            <DialogButton look="primary" icon={FileUp} dialog={(close) => <UploadDialog onClose={close} />}>
              Upload a file
            </DialogButton>
            <Menu
              label="Connection actions"
              items={[
                {
                  label: 'Open in Query Studio',
                  icon: SquareTerminal,
                  href: withQuery('/query', { connectionId: connection.id }),
                },
                { label: 'Time zone', icon: Globe, dialog: zone },
                mayEditPolicy && {
                  label: 'Data access policy',
                  icon: Shield,
                  href: `/connections/${connection.id}/policy`,
                },
              ]}
            />
          </>
        )}
      </PageHeader>
      {uploads.length === 0 ? (
        <EmptyState icon={FileUp} title="No uploads yet">
          {mayEdit
            ? 'Upload a file, then choose this connection as the source of a pipeline, or for an app.'
            : 'A Manager can upload a file.'}
        </EmptyState>
      ) : (
        <Table
          card
          columns={{ Name: '', File: '', Rows: 'text-right', Columns: 'text-right', Imported: '' }}
          actions="w-12"
        >
          {uploads.map((upload) => (
            <tr key={upload.id}>
              <td className="font-mono text-xs font-medium wrap-anywhere">
                {upload.name} {upload.editCount > 0 && <Badge>{countOf(upload.editCount, 'edit')}</Badge>}
              </td>
              <td className="wrap-anywhere">{upload.filename}</td>
              <td className="text-right tabular-nums">{formatCount(upload.rowCount)}</td>
              <td className="text-right tabular-nums">{upload.columns.length}</td>
              <td className="text-soft">
                <Age value={upload.importedAt} /> by {upload.importedBy}
              </td>
              <td>{mayEdit && <Menu label={`Actions for ${upload.name}`} items={menuOf(upload)} />}</td>
            </tr>
          ))}
        </Table>
      )}
    </>
  );
}
