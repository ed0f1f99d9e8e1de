'use client';

import { useEffect, useRef } from 'react';
import type { Breakdown, CauseView } from '@/lib/core/causes/cause';
import type { Page } from '@/lib/core/views';
import { type Resource, useResource } from '../ui/use-resource';

/** Reads a route again whenever `version` changes. What was read stays on the screen meanwhile. */
export function useVersioned<T>(path: string | null, version: string): Resource<T> {
  const resource = useResource<T>(path);
  const { reload } = resource;
  const seen = useRef(version);
  useEffect(() => {
    if (seen.current !== version) reload();
    seen.current = version;
  }, [reload, version]);
  return resource;
}

export interface Findings {
  causes: Resource<Page<CauseView>>;
  breakdown: Resource<Breakdown>;
}

export function useFindings(jobId: string, version: string): Findings {
  const run = `/data-comparison/runs/${jobId}`;
  return {
    causes: useVersioned(`${run}/causes?limit=5000&includeFixed=true`, version),
    breakdown: useVersioned(`${run}/breakdown`, version),
  };
}
