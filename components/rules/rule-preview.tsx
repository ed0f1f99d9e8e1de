'use client';

import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Preview } from '@/lib/core/apps/views';
import { skipReasons } from '@/lib/core/rules/checks';
import type { RuleFields } from '@/lib/core/rules/rule';
import type { ActionResult } from '@/lib/core/views';
import { countOf, formatCount } from '@/lib/core/wording';
import { post } from '../query/post';

const PAUSE_MILLISECONDS = 350;

function describe(answer: ActionResult<Preview> | undefined): [look: string, sentence: string] {
  if (!answer) return ['text-soft', 'Counting the rows that it would fail…'];
  if (!answer.ok) return ['text-bad', `Could not count. ${answer.error.message}`];
  const { skipReason, failingRows, total } = answer.value;
  if (skipReason) return ['text-warn', `This rule would be skipped. ${skipReasons[skipReason]}`];
  const rows = countOf(total ?? 0, 'row');
  return failingRows
    ? ['text-bad', `${formatCount(failingRows)} of ${rows} would fail.`]
    : ['text-good', `None of ${rows} would fail.`];
}

/** Counts on the live rows, once the author pauses. One count runs at a time, since each reads the whole table. */
export function RulePreview({ datasetId, rule }: { datasetId: string; rule: RuleFields }): ReactNode {
  const asked = JSON.stringify(rule);
  const [known, setKnown] = useState<{ asked: string; answer: ActionResult<Preview> }>();
  const running = useRef(Promise.resolve());
  useEffect(() => {
    let wanted = true;
    async function count(): Promise<void> {
      if (!wanted) return;
      const answer = await post<Preview>(
        `/api/datasets/${datasetId}/rules/preview`,
        JSON.parse(asked) as object,
      );
      setKnown({ asked, answer });
    }
    const timer = setTimeout(() => void (running.current = running.current.then(count)), PAUSE_MILLISECONDS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [datasetId, asked]);

  const [look, sentence] = describe(known?.asked === asked ? known.answer : undefined);
  return (
    <p role="status" className={`mr-auto min-w-0 font-medium wrap-anywhere ${look}`}>
      {sentence}
    </p>
  );
}
