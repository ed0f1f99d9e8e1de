import type { Digest, DigestField } from '../../connectors/connector';
import { addTolerated, type Tally } from '../../core/compare/tally';
import { crossesZones } from '../../core/compare/temporal';
import { typedKey } from '../../core/plan/keys';
import type { Plan } from '../../core/plan/plan';
import type { Difference } from '../../core/run/difference';
import { awaitBoth, type Both, bothSides, sides } from '../../core/side';
import type { Access } from '../session-pool';
import type { Slice } from './ledger';
import { cutRange, selectionOf, splitsIntoRanges } from './ranges';
import { type Lane, streamRange } from './stream-range';
import { rowsPerQuery } from './throttle';

const UNHASHED: Digest = { rows: 0, hash: null, rounded: [] };

/** Equal hashes prove rows equal only where equal bytes would. Says why this run cannot rely on them, if it cannot. */
export function whyNoDigest(plan: Plan, { databases, sessions }: Access): string | undefined {
  const unable = sides.find((side) => !sessions[side].hasher);
  if (unable) {
    const { label, opensFile } = databases.connector(unable);
    return opensFile
      ? `the ${unable} is a local file, so there is no link to spare`
      : `${label} does not hash rows`;
  }
  if (plan.keyParts.length === 0) return 'the table has no key';
  if (plan.filter) return 'the entity filter is replayed on each row';
  if (plan.options.maxRowsPerSecond !== null && !splitsIntoRanges(plan))
    return 'a table that is not read in key ranges is hashed all at once, which maxRowsPerSecond forbids';
  const converted = plan.columns.find(({ comparator }) => comparator.bytes.kind === 'never');
  if (converted) return `"${converted.name}" must be converted before it is compared`;
  const keysAlike = plan.keyParts.every(({ natural }, part) => {
    const ends = bothSides((side) => typedKey(plan, side, part));
    const bits = sides.some((side) => ends[side].type.kind === 'float');
    return natural.source && natural.target && !bits && !crossesZones(ends.source, ends.target);
  });
  return keysAlike ? undefined : 'the keys must be converted before they are matched';
}

/** The key and every compared column. The source is rounded where the target keeps fewer digits. */
export function digestFields(plan: Plan): Both<DigestField[]> {
  return bothSides((side) => [
    ...plan.reads[side].key.map((index) => ({ index, digits: null })),
    ...plan.columns.map((column) => {
      const { bytes } = column.comparator;
      const digits = side === 'source' && bytes.kind === 'fraction' ? bytes.keptDigits : null;
      return { index: column[side] ?? 0, digits };
    }),
  ]);
}

/** Counts how hashing has gone, across the lanes of a run. */
export class DigestScore {
  private hashed = 0;
  private differed = 0;

  /** Once most blocks differ, hashing only adds to the cost of streaming them. */
  get worthwhile(): boolean {
    return this.hashed < 8 || this.differed * 2 <= this.hashed;
  }

  add(equal: boolean): void {
    this.hashed++;
    if (!equal) this.differed++;
  }
}

/** Has each database hash a slice block by block, and streams only the blocks whose hashes differ. */
export async function* digestRange(
  lane: Lane,
  keys: Slice['keys'],
  tally: Tally,
  score: DigestScore,
): AsyncGenerator<Difference> {
  const { plan, sessions, throttles } = lane;
  // A NULL key is a finding even when both sides hold the same row.
  if (keys === 'null' || !score.worthwhile) return yield* streamRange(lane, keys, tally);
  const fields = digestFields(plan);

  async function provenEqual(block: Slice['keys']): Promise<boolean> {
    const digests = await awaitBoth(async (side) => {
      const selection = selectionOf(plan, side, block);
      const digest =
        (await sessions[side].hasher?.digest(plan.reads[side], fields[side], selection)) ?? UNHASHED;
      await throttles[side](digest.rows, lane.signal);
      return digest;
    });
    const equal = digests.source.hash !== null && digests.source.hash === digests.target.hash;
    score.add(equal);
    if (!equal) return false;
    for (const side of sides) tally.rows[side] += digests[side].rows;
    addTolerated(tally, digests.source.rounded.slice(plan.keyParts.length));
    return true;
  }

  if (keys === undefined) yield* streamRange(lane, 'null', tally);
  if (!splitsIntoRanges(plan)) {
    if (!(await provenEqual({}))) yield* streamRange(lane, {}, tally);
    return;
  }
  const blockRows = Math.min(plan.options.fetchSize, rowsPerQuery(plan.options));
  for await (const block of cutRange(plan, sessions, keys ?? {}, blockRows)) {
    if (!score.worthwhile)
      return yield* streamRange(lane, { after: block.after, through: keys?.through }, tally);
    if (!(await provenEqual(block))) yield* streamRange(lane, block, tally);
  }
}
