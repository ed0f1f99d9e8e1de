'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import type { Breakdown, CauseView } from '@/lib/core/causes/cause';
import type { Page } from '@/lib/core/views';
import { useRead } from '../ui/use-read';

export interface Findings {
  causes: UseQueryResult<Page<CauseView>>;
  breakdown: UseQueryResult<Breakdown>;
}

export function useFindings(jobId: string | undefined): Findings {
  const routeOf = (part: string): string | null => (jobId ? `/data-comparison/runs/${jobId}/${part}` : null);
  return {
    causes: useRead(routeOf('causes?limit=5000&includeFixed=true')),
    breakdown: useRead(routeOf('breakdown')),
  };
}
