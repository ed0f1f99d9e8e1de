import { isOpen } from '../../core/acceptances/marks';
import type { Plan } from '../../core/plan/plan';
import type { Notice } from '../../core/run/notice';
import type { Phase } from '../../core/run/summary';
import { sides } from '../../core/side';
import type { Access } from '../session-pool';
import { readsWhole } from './file-rows';
import type { Entry, Ledger, Scanned } from './ledger';
import { reverify } from './reverify';

/** Each scan after the first may hold ten times as many lagging rows as have been seen, so few are needed. */
const MOST_RESCANS = 4;

/** Settles which of the differences that a scan found are the run's. Rows that were only lagging use up no limit. */
export class Review {
  notices: Notice[] = [];
  /** More rows differ than the run's limit allows, or may. It is final once the differences have been read. */
  capped = false;
  private readonly rereads: boolean;
  private rescans = 0;

  constructor(
    readonly plan: Plan,
    readonly ledger: Ledger,
    readonly enter: (phase: Phase) => void = () => undefined,
  ) {
    const { reverifyDifferences, settleSeconds } = plan.options;
    const mayChange = sides.some((side) => !readsWhole(plan, side));
    this.rereads = (reverifyDifferences || settleSeconds > 0) && plan.keyParts.length > 0 && mayChange;
  }

  /**
   * The differences in the order of the listing. Undefined when it has made room, and opened slices again to fill it.
   * `beforeLimit` may revise the ledger once all have been read again.
   */
  async differences(
    access: Access,
    { slices, discarded: before }: Scanned,
    signal: AbortSignal,
    beforeLimit?: () => Promise<void>,
  ): Promise<AsyncIterable<Entry[]> | undefined> {
    const { plan, ledger } = this;
    this.notices = [];
    this.capped = slices.some(({ done }) => !done);
    const listed = async (): Promise<AsyncIterable<Entry[]>> => {
      await beforeLimit?.();
      return this.upToLimit(ledger.read());
    };
    if (!this.rereads) return listed();
    const confirmed = reverify(this, access, signal);
    const isWhole = !this.capped && !slices.some(({ unkept }) => unkept);
    if (isWhole && !beforeLimit) return this.upToLimit(confirmed);

    let left = 0;
    for await (const entries of confirmed) left += entries.filter(isOpen).length;
    const limit = ledger.work?.readsToEnd ? null : plan.options.maxEmittedDifferences;
    const { discarded } = await ledger.scanned();
    // Past its room a run goes on counting, so only rows that were lagging as a whole are worth a second scan.
    const hasRoom = left <= (limit ?? Infinity) && (this.capped || left * 2 <= ledger.room);
    if (isWhole || discarded === before || !hasRoom || this.rescans++ === MOST_RESCANS) return listed();
    await ledger.reopen(limit && limit + 10 * Math.max(discarded, 100));
    return undefined;
  }

  private async *upToLimit(batches: AsyncIterable<Entry[]>): AsyncGenerator<Entry[]> {
    let room = this.plan.options.maxEmittedDifferences ?? Infinity;
    for await (const batch of batches) {
      const past = batch.findIndex((entry) => isOpen(entry) && room-- === 0);
      const entries = past < 0 ? batch : batch.slice(0, past);
      await this.ledger.confirmed(entries);
      yield entries;
      if (entries.length < batch.length) return void (this.capped = true);
    }
  }
}
