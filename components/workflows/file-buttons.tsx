'use client';

import { Download, FolderOpen, WandSparkles } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { toFailure } from '@/lib/core/errors';
import type { ActionResult } from '@/lib/core/views';
import { decodeWorkflow } from '@/lib/core/workflow/language/decode';
import { MAX_FILE_BYTES } from '@/lib/core/workflow/language/limits';
import { Button } from '../ui/button';
import { request } from '../ui/rest';

export type YamlSource = () => Promise<ActionResult<{ yaml: string }>>;

async function readFile(file: File): ReturnType<YamlSource> {
  try {
    const bytes = await file.slice(0, MAX_FILE_BYTES + 1).arrayBuffer();
    return { ok: true, value: { yaml: decodeWorkflow(new Uint8Array(bytes)) } };
  } catch (error) {
    return { ok: false, error: toFailure(error) };
  }
}

/** The two ways to fill the editor other than typing. */
export function FillButtons({
  pipelineId,
  busy,
  onFill,
}: {
  pipelineId: string;
  busy: boolean;
  onFill: (source: YamlSource) => void;
}): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button
        icon={WandSparkles}
        busy={busy}
        onClick={() => onFill(() => request(`/api/pipelines/${encodeURIComponent(pipelineId)}/workflow`))}
      >
        Generate from this pipeline
      </Button>
      <Button icon={FolderOpen} onClick={() => picker.current?.click()}>
        Open file
      </Button>
      <input
        ref={picker}
        type="file"
        hidden
        accept=".yaml,.yml,.json,.txt"
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onFill(() => readFile(file));
          // Or choosing the same file again would not count as a change.
          target.value = '';
        }}
      />
    </>
  );
}

export function DownloadButton({ name, yaml }: { name: string; yaml: string }): ReactNode {
  function download(): void {
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([yaml], { type: 'application/yaml' }));
    link.download = `${name.replace(/\.ya?ml$/i, '') || 'workflow'}.yaml`;
    link.click();
    URL.revokeObjectURL(link.href);
  }
  return (
    <Button icon={Download} disabled={yaml === ''} onClick={download}>
      Download
    </Button>
  );
}
