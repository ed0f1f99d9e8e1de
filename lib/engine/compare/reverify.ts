import { setTimeout } from 'node:timers/promises';
import type { Session } from '../../connectors/connector';
import { at } from '../../core/at';
import { judgeKey, stillHolds } from '../../core/compare/compare-row';
import type { KeyRows } from '../../core/compare/key-rows';
import { isRowproofError } from '../../core/errors';
import { identityOf } from '../../core/plan/keys';
import type { Plan } from '../../core/plan/plan';
import type { Difference, Locator } from '../../core/run/difference';
import type { Notice } from '../../core/run/notice';
import { type Both, type Side, sides } from '../../core/side';
import { countOf } from '../../core/wording';
import { inReadBatches, KEYS_PER_READ, readKeys } from '../read-keys';
import { readsWhole } from './kept-rows';
import type { Ledger } from './ledger';
import { SourceHistory } from './source-history';
import { rowsPerQuery, throttleTo } from './throttle';
import { areUntouched } from './untouched';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

/** One reading of every difference. */
interface Pass {
  left: number;
  changing: number;
  failure: string;
  /** It began when the time was up. */
  last: boolean;
}

/**
 * Reads each difference again and discards those that are gone. With `settleSeconds`
 * it keeps at it, with growing pauses, until none is left or the time is up.
 */
export async function reverify(
  plan: Plan,
  sessions: Both<Session>,
  ledger: Ledger,
  signal: AbortSignal,
  onSettling: () => void,
): Promise<Notice[]> {
  const deadline = performance.now() + plan.options.settleSeconds * 1000;
  const history = plan.options.settleSeconds > 0 ? new SourceHistory(plan) : undefined;
  const newPass = (): Pass => ({ left: 0, changing: 0, failure: '', last: performance.now() >= deadline });
  let pass = newPass();
  const throttle = throttleTo(plan.options.maxRowsPerSecond, signal);
  const keysAtOnce = Math.min(KEYS_PER_READ, rowsPerQuery(plan.options));

  const checksPrints = !history && !sides.some((side) => readsWhole(plan, side));

  const searchable = (side: Side, { keys }: Locator): boolean =>
    !keys[side] || sessions[side].canBound(plan.reads[side], keys[side]);

  function revised(difference: Difference, locator: Locator, found: Both<KeyRows>): Difference | null {
    if (locator.duplicate)
      return found[locator.duplicate.side].count > locator.duplicate.ordinal ? difference : null;
    const rows = { source: found.source.rows, target: found.target.rows };
    const current = stillHolds(plan, difference, rows) ? difference : judgeKey(plan, rows);
    // A key that cannot be searched for is not a row that is gone.
    if (!current) return sides.every((side) => searchable(side, locator)) ? null : difference;
    current.place = difference.place;
    const state = history?.observe(identityOf(plan, locator), rows, pass.last);
    if (state === 'lagging') return null;
    if (state === 'changing') pass.changing++;
    return current === difference || JSON.stringify(current) === JSON.stringify(difference)
      ? difference
      : current;
  }

  async function step(differences: Difference[]): Promise<(Difference | null)[]> {
    const results: (Difference | null)[] = [...differences];
    const located = differences.flatMap((difference, index) =>
      difference.locator ? [{ difference, locator: difference.locator, index }] : [],
    );
    for (const batch of inReadBatches(located, ({ locator }) => locator.weight, keysAtOnce)) {
      if (pass.failure) break;
      try {
        const printed = !checksPrints
          ? []
          : batch.flatMap(({ locator }) => (locator.prints ? [locator] : []));
        await throttle(printed.length);
        const untouched = printed.length > 0 && (await areUntouched(plan, sessions, printed));
        const doubtful = untouched ? batch.filter(({ locator }) => !locator.prints) : batch;
        if (doubtful.length === 0) continue;
        await throttle(doubtful.length);
        const found = await readKeys(
          plan,
          sessions,
          doubtful.map(({ locator }) => locator),
        );
        doubtful.forEach(
          ({ difference, locator, index }, place) =>
            (results[index] = revised(difference, locator, at(found, place))),
        );
      } catch (error) {
        // A row that could not be read is not a row that matches.
        if (signal.aborted || !isRowproofError(error)) throw error;
        pass.failure = error.message;
      }
    }
    pass.left += located.filter(({ index }) => results[index]).length;
    return results;
  }

  for (
    let pause = FIRST_PAUSE_MS;
    ;
    pause = pass.changing > 0 ? FIRST_PAUSE_MS : Math.min(pause * 2, LONGEST_PAUSE_MS)
  ) {
    pass = newPass();
    await ledger.revise(step);
    if (pass.failure) {
      return [
        {
          code: 'REVERIFY_INCOMPLETE',
          detail: `Re-verify stopped at a failed read, so the remaining differences are kept as the scan saw them. ${pass.failure}`,
        },
      ];
    }
    if (pass.left === 0 || pass.last) break;
    onSettling();
    await setTimeout(Math.min(pause, Math.max(0, deadline - performance.now())), undefined, { signal });
  }
  const detail = `${countOf(pass.changing, 'reported row was', 'reported rows were')} still changing on the source when settleSeconds ran out, and may only be lagging.`;
  return pass.changing > 0 ? [{ code: 'STILL_CHANGING', detail }] : [];
}
