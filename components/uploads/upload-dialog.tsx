'use client';

import { type ReactNode, useRef, useState } from 'react';
import type { UploadFileView, UploadView } from '@/lib/core/uploads/views';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { request } from '../ui/rest';
import { ProgressBar } from '../ui/states';
import { useRead } from '../ui/use-read';
import { FilePicker } from './file-picker';
import { ImportDialog } from './import-dialog';
import { sendFile } from './send-file';

interface Props {
  /** The upload whose rows the file replaces. Without it, the file becomes a new one. */
  replaced?: Pick<UploadView, 'id' | 'name'>;
  onClose: () => void;
  onImported?: (upload: UploadView) => void;
}

/** Sends a file, and goes on to its preview. Both go through REST, since a server action could neither stream nor be left. */
export function UploadDialog({ replaced, onClose, onImported = onClose }: Props): ReactNode {
  const [file, setFile] = useState<UploadFileView>();
  const [sent, setSent] = useState<{ name: string; fraction: number }>();
  const [error, setError] = useState<string>();
  const sending = useRef<AbortController>(undefined);
  const current = useRead<UploadView>(replaced && file ? `/api/uploads/${replaced.id}` : null);

  async function send(chosen: File): Promise<void> {
    const onProgress = (fraction: number): void => setSent({ name: chosen.name, fraction });
    setError(undefined);
    onProgress(0);
    const result = await sendFile(chosen, onProgress, (sending.current = new AbortController()).signal);
    setSent(undefined);
    if (result.ok) setFile(result.value);
    else setError(result.error.message);
  }

  function discard(): void {
    sending.current?.abort();
    if (file) void request(`/api/upload-files/${file.id}`, { method: 'DELETE' });
    setFile(undefined);
  }
  const leave = (): void => {
    discard();
    onClose();
  };

  if (file && (!replaced || current.data))
    return (
      <ImportDialog {...{ file, onImported }} replaced={current.data} onOtherFile={discard} onClose={leave} />
    );
  return (
    <Dialog
      title={replaced ? `Import into ${replaced.name}` : 'Upload a file'}
      description={
        replaced
          ? "The file's rows replace the present ones. You see how it is read first."
          : 'It becomes a table of the Uploads connection. You see how it is read first.'
      }
      error={error ?? current.error?.message}
      onClose={leave}
      footer={<Button onClick={leave}>Cancel</Button>}
    >
      {sent ? (
        <div className="grid gap-2 py-16">
          <p className="truncate text-center text-soft">Sending {sent.name}…</p>
          <ProgressBar label="Sent" fraction={sent.fraction} />
        </div>
      ) : (
        <FilePicker onFile={(chosen) => void send(chosen)} />
      )}
    </Dialog>
  );
}
