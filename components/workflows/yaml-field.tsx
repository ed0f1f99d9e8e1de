'use client';

import clsx from 'clsx';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { countOf } from '@/lib/core/wording';
import { loadWorkflow } from '@/lib/core/workflow/language/load';
import { ToneIcon } from '../run-summary/tone-icon';
import { CodeEditor, type CodeEditorHandle, type Mark } from '../ui/code-editor';
import { workflowLanguage } from './workflow-language';

const EXAMPLE = `# Empty so far. Select Generate from this pipeline, or write a file like this:
validationConfiguration:
  rowValidation: true
tables:
  - fullyQualifiedName: orders`;

/** A long file takes longer to read, so it waits for a longer break in the typing. */
const pauseFor = (yaml: string): number => Math.min(250 + yaml.length / 200, 3000);

interface Checked {
  marks: Mark[];
  summary: string;
  loads: boolean;
}

function check(yaml: string): Checked | undefined {
  if (yaml.trim() === '') return undefined;
  const { workflow, errors, warnings } = loadWorkflow(yaml);
  const counts = [
    workflow ? countOf(workflow.objects.length, 'table') : countOf(errors.length, 'error'),
    ...(warnings.length > 0 ? [countOf(warnings.length, 'warning')] : []),
  ];
  return {
    marks: [
      ...errors.map((problem) => ({ ...problem, severity: 'error' as const })),
      ...warnings.map((problem) => ({ ...problem, severity: 'warning' as const })),
    ],
    summary: `The file ${workflow ? 'loads' : 'does not load'}: ${counts.join(', ')}`,
    loads: workflow !== null,
  };
}

interface Props {
  value: string;
  onChange?: (value: string) => void;
  onSubmit?: () => void;
}

/** The editor, and under it what the server's own loader makes of the text. */
export function YamlField({ value, onChange, onSubmit }: Props): ReactNode {
  const editor = useRef<CodeEditorHandle>(null);
  const [checked, setChecked] = useState<Checked>();
  useEffect(() => {
    const timer = setTimeout(() => setChecked(check(value)), pauseFor(value));
    return () => clearTimeout(timer);
  }, [value]);

  return (
    <>
      <CodeEditor
        ref={editor}
        label="Workflow YAML"
        language={workflowLanguage}
        placeholder={EXAMPLE}
        marks={checked?.marks}
        className="h-[max(16rem,100vh-26rem)]"
        {...{ value, onChange, onSubmit }}
      />
      <section aria-label="Problems" className="mt-2">
        <div className="flex h-6 items-center gap-2">
          {checked && (
            <ToneIcon tone={!checked.loads ? 'differ' : checked.marks.length > 0 ? 'failed' : 'match'} />
          )}
          <p role="status" className="mr-auto font-medium">
            {checked?.summary}
          </p>
          {onChange && (
            <p className="text-xs text-soft">
              Ctrl+Space lists the keys · Ctrl+Enter runs ·{' '}
              <a href="/workflow.schema.json" target="_blank" className="link underline">
                JSON Schema
              </a>
            </p>
          )}
        </div>
        <ul className="max-h-32 overflow-y-auto">
          {checked?.marks.map((mark, index) => (
            <li key={index}>
              <button
                type="button"
                onClick={() => editor.current?.goTo(mark)}
                className="flex w-full cursor-pointer gap-2 rounded px-6 py-0.5 text-left -outline-offset-2 hover:bg-sunken"
              >
                <span
                  className={clsx(
                    'shrink-0 font-medium',
                    mark.severity === 'error' ? 'text-bad' : 'text-warn',
                  )}
                >
                  {mark.severity === 'error' ? 'Error' : 'Warning'} at line {mark.line}, column {mark.column}
                </span>{' '}
                <span className="wrap-anywhere">{mark.message}</span>
              </button>
            </li>
          ))}
        </ul>
      </section>
    </>
  );
}
