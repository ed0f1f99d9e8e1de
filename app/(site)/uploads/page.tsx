import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { UploadList } from '@/components/uploads/upload-list';
import { may } from '@/lib/core/access/roles';
import { UPLOADS } from '@/lib/core/uploads/connection';
import { getConnection } from '@/lib/operations/connections/read';
import { listUploads } from '@/lib/operations/uploads/read';
import { ALL, pageCaller } from '@/lib/transport/page';

export const metadata: Metadata = { title: 'Uploads' };

export default async function UploadsPage(): Promise<ReactNode> {
  const caller = await pageCaller('/uploads');
  return (
    <UploadList
      connection={await getConnection(caller, { id: UPLOADS })}
      uploads={(await listUploads(caller, ALL)).items}
      mayEdit={may(caller.role, 'configure')}
      mayEditPolicy={may(caller.role, 'administer')}
    />
  );
}
