import type { Failure } from '@/lib/core/errors';
import { UPLOAD_TOO_LARGE, uploadLimits } from '@/lib/core/uploads/limits';
import type { UploadFileView } from '@/lib/core/uploads/views';
import type { ActionResult } from '@/lib/core/views';
import { withQuery } from '../apps/links';
import { UNREACHABLE } from '../ui/rest';

const REFUSED_ON_THE_WAY: Failure = {
  code: 'TOO_LARGE',
  message:
    'A proxy in front of Rowproof refused a file of this size. Ask its administrator to raise its limit.',
};

/** Unlike `fetch`, XMLHttpRequest tells how much has been sent. */
export function sendFile(
  file: File,
  onProgress: (fraction: number) => void,
  signal: AbortSignal,
): Promise<ActionResult<UploadFileView>> {
  return new Promise((resolve) => {
    if (file.size > uploadLimits.fileBytes)
      return resolve({ ok: false, error: { code: 'TOO_LARGE', message: UPLOAD_TOO_LARGE } });
    const request = new XMLHttpRequest();
    request.open('POST', withQuery('/api/upload-files', { filename: file.name }));
    request.setRequestHeader('Content-Type', 'application/octet-stream');
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      const body = request.response as (UploadFileView & { error?: Failure }) | null;
      if (body && request.status === 201) return resolve({ ok: true, value: body });
      resolve({
        ok: false,
        error: body?.error ?? (request.status === 413 ? REFUSED_ON_THE_WAY : UNREACHABLE),
      });
    };
    signal.addEventListener('abort', () => request.abort());
    request.send(file);
  });
}
