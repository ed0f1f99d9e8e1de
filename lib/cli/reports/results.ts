/** What any command found, in the one shape that the reports for CI are written from. */
import type { SuiteVerdict } from '../../core/run/suite';

export interface Check {
  name: string;
  /** An `error` is no verdict, and must never be taken for a mismatch. */
  state: 'passed' | 'failure' | 'error' | 'skipped';
  message: string;
  lines: string[];
}

export interface Timed {
  startedAt?: string | null;
  endedAt?: string | null;
}

/** Mostly a table. */
export interface Subject extends Timed {
  name: string;
  checks: Check[];
  notes: string[];
}

export interface Results extends Timed {
  name: string;
  verdict: SuiteVerdict;
  headline: string;
  subjects: Subject[];
}
