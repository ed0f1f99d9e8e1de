'use client';

import { type ReactNode, useState } from 'react';
import type { Preview } from '@/lib/core/apps/views';
import type { Failure } from '@/lib/core/errors';
import { skipReasons } from '@/lib/core/rules/checks';
import type { RuleFields } from '@/lib/core/rules/rule';
import { countOf, formatCount } from '@/lib/core/wording';
import { useSettled } from '../ui/use-change';
import { useRead } from '../ui/use-read';

const PAUSE_MILLISECONDS = 350;

function describe(preview?: Preview, error?: Failure | null): [look: string, sentence: string] {
  if (error) return ['text-bad', `Could not count. ${error.message}`];
  if (!preview) return ['text-soft', 'Counting the rows that it would fail…'];
  const { skipReason, failingRows, total } = preview;
  if (skipReason) return ['text-warn', `This rule would be skipped. ${skipReasons[skipReason]}`];
  const rows = countOf(total ?? 0, 'row');
  return failingRows
    ? ['text-bad', `${formatCount(failingRows)} of ${rows} would fail.`]
    : ['text-good', `None of ${rows} would fail.`];
}

/** Counts on the live rows, once the author pauses. One count runs at a time, since each reads the whole table. */
export function RulePreview({ datasetId, rule }: { datasetId: string; rule: RuleFields }): ReactNode {
  const typed = JSON.stringify(rule);
  const settled = useSettled(typed, PAUSE_MILLISECONDS);
  const [asked, setAsked] = useState(typed);
  const { data, error, isFetching } = useRead<Preview>(`/api/datasets/${datasetId}/rules/preview`, {
    body: JSON.parse(asked) as object,
  });
  if (!isFetching && asked !== settled) setAsked(settled);

  const [look, sentence] = asked === typed ? describe(data, error) : describe();
  return (
    <p role="status" className={`mr-auto min-w-0 font-medium wrap-anywhere ${look}`}>
      {sentence}
    </p>
  );
}
