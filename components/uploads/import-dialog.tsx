'use client';

import { type ReactNode, useEffect, useState } from 'react';
import type { FileColumnType, FileOption, FileOptions } from '@/lib/core/files/options';
import { nameForFile } from '@/lib/core/uploads/names';
import type { UploadFileView, UploadPreview, UploadView } from '@/lib/core/uploads/views';
import type { ActionResult } from '@/lib/core/views';
import { post } from '../query/post';
import { Button } from '../ui/button';
import { Dialog, DialogButtons } from '../ui/dialog';
import { TextField } from '../ui/fields';
import { Loading } from '../ui/states';
import { type Seen, useSave } from '../ui/use-save';
import { withLabels } from './option-labels';
import { PreviewPanel } from './preview-panel';
import { ReadingFields } from './reading-fields';

interface Props {
  file: UploadFileView;
  replaced: UploadView | undefined;
  onOtherFile: () => void;
  onClose: () => void;
  onImported: (upload: UploadView) => void;
}

const TYPING_PAUSE_MS = 250;

function withOption(options: FileOptions, option: FileOption, text: string, column = ''): FileOptions {
  if (option === 'types')
    return { ...options, types: { ...options.types, [column]: text as FileColumnType } };
  const value =
    option === 'nullMarkers'
      ? text.split(',')
      : ['headerRow', 'centuryStart'].includes(option)
        ? Number(text)
        : text;
  // These decide which columns there are.
  const renames = ['format', 'delimiter', 'encoding', 'sheet', 'headerRow'].includes(option);
  return { ...options, ...(renames && { types: undefined }), [option]: text === '' ? undefined : value };
}

/** A list is half typed for a while, so its blanks are left out. */
function sendable({ nullMarkers, ...options }: FileOptions): FileOptions {
  return { ...options, nullMarkers: nullMarkers?.map((marker) => marker.trim()).filter(Boolean) };
}

/** Reads the file again after each change, and imports it only as it was last shown. */
export function ImportDialog({ file, replaced, onOtherFile, onClose, onImported }: Props): ReactNode {
  const [name, setName] = useState(nameForFile(file.filename));
  const [options, setOptions] = useState<FileOptions>(replaced?.options ?? {});
  const [read, setRead] = useState<{ options: FileOptions; result: ActionResult<UploadPreview> }>();
  // An edit that somebody makes while the dialog is open must not be replaced unannounced.
  const [seen] = useState(replaced && { uploadId: replaced.id, revision: replaced.revision });

  useEffect(() => {
    const left = new AbortController();
    const body = { options: sendable(options), uploadId: seen?.uploadId };
    const timer = setTimeout(() => {
      void post<UploadPreview>(`/api/upload-files/${file.id}/preview`, body, left.signal).then(
        (result) => left.signal.aborted || setRead({ options, result }),
      );
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      left.abort();
    };
  }, [file.id, options, seen]);

  const { submit, busy, fields, message } = useSave(
    seen && { version: String(seen.revision) },
    ({ version, ...body }: { fileId: string; options: FileOptions } & Seen) =>
      seen
        ? post<UploadView>(`/api/uploads/${seen.uploadId}/import`, { ...body, revision: Number(version) })
        : post<UploadView>('/api/uploads', { ...body, name }),
    onImported,
    (field) => field === 'name',
  );
  const stale = read?.options !== options;
  const preview = read?.result.ok ? read.result.value : undefined;
  const failure = read?.result.ok === false ? read.result.error : undefined;
  const inherited = options === replaced?.options && Object.keys(options).length > 0;
  const ready = !stale && preview?.questions.length === 0;
  const set = (option: FileOption, text: string, column?: string): void =>
    setOptions(withOption(options, option, text, column));

  return (
    <Dialog
      size="large"
      title={replaced ? `Import into ${replaced.name}` : 'Upload a file'}
      description={`How ${file.filename} is read. Nothing changes until the import has succeeded.`}
      error={
        failure
          ? `${withLabels(failure.message)}${inherited ? ' Reset drops the options of the last import.' : ''}`
          : message
      }
      onClose={onClose}
      onSubmit={() => ready && submit({ fileId: file.id, options: sendable(options) })}
      footer={
        <>
          <Button disabled={busy} onClick={onOtherFile}>
            Choose another file
          </Button>
          <Button look="quiet" className="mr-auto" disabled={busy} onClick={() => setOptions({})}>
            Reset
          </Button>
          <DialogButtons label="Import" disabled={!ready} {...{ busy, onClose }} />
        </>
      }
    >
      {!replaced && (
        <TextField
          mono
          label="Name"
          className="w-1/2 pr-1.5"
          hint="Its name as a table of the Uploads connection."
          error={fields.name}
          value={name}
          onChange={setName}
        />
      )}
      {read ? (
        <ReadingFields errors={failure?.fields ?? {}} {...{ preview, options, set }} />
      ) : (
        <Loading>Reading the file…</Loading>
      )}
      {preview && <PreviewPanel {...{ preview, stale, set }} />}
    </Dialog>
  );
}
