import { judgeKey } from '../../core/compare/compare-row';
import type { Plan } from '../../core/plan/plan';
import type { Both } from '../../core/side';
import { type Row, sameRow, weightOf } from '../../core/values/value';

const VERSIONS_PER_KEY = 200;
const MOST_BYTES = 32 << 20;
/** A row that changed on the source this recently is still changing. */
const RECENT_MS = 3000;

/**
 * The versions of source rows seen while a run settles. A row that is written often is never equal on
 * both sides at one moment; but a target that differed, and then holds a version seen since, is only lagging.
 */
export class SourceHistory {
  private readonly keys = new Map<string, { versions: (readonly Row[])[]; changedAt: number }>();
  private bytes = 0;

  constructor(private readonly plan: Plan) {}

  /** Takes a key whose sides differ now. */
  observe(identity: string, rows: Both<readonly Row[]>): 'caught up' | 'changing' | 'still' {
    const known = this.keys.get(identity) ?? { versions: [], changedAt: -Infinity };
    this.keys.set(identity, known);
    if (known.versions.some((source) => !judgeKey(this.plan, { source, target: rows.target })))
      return 'caught up';

    const last = known.versions.at(-1);
    const unchanged =
      last?.length === rows.source.length &&
      last.every((row, index) => sameRow(row, rows.source[index] ?? []));
    if (!unchanged) {
      if (last) known.changedAt = performance.now();
      this.bytes += rows.source.reduce((sum, row) => sum + weightOf(row) * 3, 0);
      if (this.bytes < MOST_BYTES)
        known.versions = [...known.versions.slice(1 - VERSIONS_PER_KEY), rows.source];
    }
    return performance.now() - known.changedAt < RECENT_MS ? 'changing' : 'still';
  }
}
