'use client';

import { yaml } from '@codemirror/lang-yaml';
import type { ReactNode } from 'react';
import type { Execution } from '@/lib/core/workflow/results';
import { CodeEditor } from '../ui/code-editor';
import { Dialog } from '../ui/dialog';
import { Loading } from '../ui/states';
import { useRead } from '../ui/use-read';

const language = yaml();

export function YamlDialog({ run, onClose }: { run: Execution; onClose: () => void }): ReactNode {
  const { data, error } = useRead<{ yaml: string }>(`/api/workflows/${run.id}/yaml`);
  return (
    <Dialog
      size="large"
      steady
      title={run.name}
      description="The file as this run read it."
      error={error?.message}
      onClose={onClose}
    >
      {data ? (
        <CodeEditor
          label="Workflow YAML"
          language={language}
          value={data.yaml}
          className="mx-5 mb-5 min-h-0 flex-1"
        />
      ) : (
        !error && <Loading>Loading the file</Loading>
      )}
    </Dialog>
  );
}
