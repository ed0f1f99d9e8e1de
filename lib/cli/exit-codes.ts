import type { SuiteVerdict } from '../core/run/suite';

/** Also for bad usage, and for any failure of another command. */
export const NO_VERDICT = 2;

export const EXIT_CODES: Record<SuiteVerdict, number> = { PASS: 0, FAIL: 1, INCOMPLETE: NO_VERDICT };
