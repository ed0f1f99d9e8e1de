'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import type { Breakdown, CauseView } from '@/lib/core/causes/cause';
import type { Page } from '@/lib/core/views';
import { useRead } from '../ui/use-read';

export interface Findings {
  causes: UseQueryResult<Page<CauseView>>;
  breakdown: UseQueryResult<Breakdown>;
}

export function useFindings(jobId: string): Findings {
  const run = `/data-comparison/runs/${jobId}`;
  return {
    causes: useRead(`${run}/causes?limit=5000&includeFixed=true`),
    breakdown: useRead(`${run}/breakdown`),
  };
}
