import { at } from '../../core/at';
import { judgeKey } from '../../core/compare/compare-row';
import { entryOf } from '../../core/group-by';
import type { Plan } from '../../core/plan/plan';
import type { Both } from '../../core/side';
import { type Row, sameRow, weightOf } from '../../core/values/value';

const VERSIONS_PER_KEY = 200;
const MOST_BYTES = 32 << 20;
const BYTES_PER_VERSION = 200;
/** A row that changed on the source this recently is still changing. */
const RECENT_MS = 3000;
/** A version that has waited this share of settleSeconds is taken to be lost, not late. */
const OVERDUE_SHARE = 0.75;

interface Versions {
  seen: (readonly Row[])[];
  changedAt: number;
  /** The target has been seen to reach one of them. */
  followed: boolean;
}

/**
 * The versions of source rows seen while a run settles. A row that is written often is never equal on
 * both sides at one moment; but a target that differed, and then holds a version seen since, is lagging.
 * Should the source come to rest, its last version must still arrive.
 */
export class SourceHistory {
  private readonly keys = new Map<string, Versions>();
  private bytes = 0;

  constructor(private readonly plan: Plan) {}

  /** Takes a key whose sides differ now. `lastLook` says that there is no more time to wait. */
  observe(identity: string, rows: Both<readonly Row[]>, lastLook: boolean): 'lagging' | 'changing' | 'still' {
    if (this.bytes >= MOST_BYTES && !this.keys.has(identity)) return 'still';
    const known = entryOf(this.keys, identity, () => ({ seen: [], changedAt: -Infinity, followed: false }));

    const last = known.seen.at(-1);
    const unchanged =
      last?.length === rows.source.length && last.every((row, index) => sameRow(row, at(rows.source, index)));
    if (known.followed && !unchanged) return 'lagging';
    known.followed ||= known.seen.some((source) => !judgeKey(this.plan, { source, target: rows.target }));
    if (!unchanged) {
      if (last) known.changedAt = performance.now();
      this.bytes += rows.source.reduce((sum, row) => sum + weightOf(row) * 3, BYTES_PER_VERSION);
      if (this.bytes < MOST_BYTES) known.seen = [...known.seen.slice(1 - VERSIONS_PER_KEY), rows.source];
    }

    const rested = performance.now() - known.changedAt;
    if (known.followed && lastLook)
      return rested < this.plan.options.settleSeconds * 1000 * OVERDUE_SHARE ? 'lagging' : 'still';
    return rested < RECENT_MS ? 'changing' : 'still';
  }
}
