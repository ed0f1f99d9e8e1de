import type { RunSummary } from '../run/summary';

export interface Gap {
  code: string;
  detail: string;
}

const GAPS: Gap[] = [
  { code: 'DIFFERENCE_LIMIT_REACHED', detail: 'the run stopped at its limit, so more rows may differ.' },
  {
    code: 'DIFFERENCES_NOT_KEPT',
    detail: 'the run found more differences than it keeps, so more rows differ.',
  },
];

/** Why a run does not list every difference of its tables. Each export says so, since a file travels without its run. */
export function gapsOf({ errorCode, notices }: RunSummary): Gap[] {
  return GAPS.filter(({ code }) => errorCode === code || notices.some((notice) => notice.code === code));
}
