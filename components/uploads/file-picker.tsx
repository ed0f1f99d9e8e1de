'use client';

import clsx from 'clsx';
import { FileUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { uploadLimits } from '@/lib/core/uploads/limits';
import { formatCount } from '@/lib/core/wording';
import { buttonClass } from '../ui/button';

/** The field covers the whole area unseen, so the browser itself handles a click, a key or a drop. */
export function FilePicker({ onFile }: { onFile: (file: File) => void }): ReactNode {
  const [over, setOver] = useState(false);
  return (
    <div
      className={clsx(
        'relative grid justify-items-center gap-2 rounded-lg border border-dashed px-6 py-12 text-center outline-offset-2 outline-accent has-focus-visible:outline-2',
        over ? 'border-accent bg-accent-tint' : 'border-edge',
      )}
    >
      <FileUp aria-hidden className="size-6 text-soft" />
      <p className="font-medium">Drop a file here</p>
      <span aria-hidden className={buttonClass()}>
        Choose a file
      </span>
      <p className="text-xs text-soft">
        CSV, TSV, XLSX, JSON Lines or Parquet, of up to {uploadLimits.fileBytes >> 20} MB,{' '}
        {formatCount(uploadLimits.rows)} rows and {uploadLimits.columns} columns.
      </p>
      <input
        type="file"
        aria-label="File"
        className="absolute inset-0 size-full cursor-pointer opacity-0"
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={() => setOver(false)}
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onFile(file);
          target.value = '';
        }}
      />
    </div>
  );
}
