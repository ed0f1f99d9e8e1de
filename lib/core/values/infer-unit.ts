import { at } from '../at';
import { type EpochUnit, nanosOfCount, nanosOfTime } from './epoch';
import { parseClock } from './clock';
import { SECOND } from './moment';
import type { Present } from './value';

/** What is known of a column of numbers that faces dates or times. */
export interface Evidence {
  counts: Present[];
  /** The values of the column that it faces. */
  times: Present[];
  /** Of rows that both sides have. */
  pairs: (readonly [count: Present, time: Present])[];
  zones: { own: string; counting: string };
}

const PLAIN_UNITS: EpochUnit[] = ['DAYS', 'SECONDS', 'MILLIS', 'MICROS'];
/** 2001 to 2065. Counts from other epochs, such as 1900, 1904, 2000 and 2001, fall outside. */
const RECENT = { from: 1_000_000_000n * SECOND, to: 3_000_000_000n * SECOND };
/** Such as 2025011710 for ten o'clock on 17 January, which is as large as a count of seconds. */
const CALENDAR_DIGITS =
  /^(?:19|20)?\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])(?:[0-5]\d)?$/;

function size(nanos: bigint): bigint {
  return nanos < 0n ? -nanos : nanos;
}

/** Units are a thousand times apart, so no count is near a time in two of them, however wrong its row is. */
function nearUnit(count: Present, time: Present, { zones }: Evidence): EpochUnit | undefined {
  const share = parseClock(time.value) ? 2n : 8n;
  return PLAIN_UNITS.find((unit) => {
    const [counted, meant] = [nanosOfCount(count, unit), nanosOfTime(time, unit, zones)];
    return counted !== undefined && meant !== undefined && size(counted - meant) * share <= size(meant);
  });
}

function recentUnit(count: Present): EpochUnit | undefined {
  return PLAIN_UNITS.slice(1).find((unit) => {
    const nanos = nanosOfCount(count, unit) ?? 0n;
    return nanos >= RECENT.from && nanos < RECENT.to;
  });
}

/** The unit with more votes than all others together, and with over `share` of those who could have voted. */
function elect(votes: (EpochUnit | undefined)[], share: number): EpochUnit | undefined {
  const cast = votes.filter((vote) => vote !== undefined);
  return PLAIN_UNITS.find((unit) => {
    const own = cast.filter((vote) => vote === unit).length;
    return own * 2 > cast.length && own > votes.length * share;
  });
}

/** Without shared rows, the smallest count is held against the earliest time, and so on. */
function byRank({ counts, times, zones }: Evidence): Evidence['pairs'] {
  const ranked = (values: Present[], rank: (value: Present) => unknown): Present[] =>
    values
      .map((value) => ({ value, rank: Number(rank(value)) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ value }) => value);
  const inOrder = ranked(times, (time) => nanosOfTime(time, 'SECONDS', zones) ?? 0);
  return ranked(times.length === 0 ? [] : counts, ({ value }) => value).map((count, place) => [
    count,
    at(inOrder, Math.floor(((place + 0.5) * times.length) / counts.length)),
  ]);
}

/**
 * The unit in which a column plainly counts, if it does. It is chosen by size, never by how many rows it would make
 * equal, so a wrong row stays wrong. Zero is the same in every unit, and says nothing.
 */
export function inferUnit(evidence: Evidence, ofDay: boolean): EpochUnit | undefined {
  const tells = ({ value }: Present): boolean => Number(value) !== 0;
  const counts = evidence.counts.filter(tells);
  const shared = evidence.pairs.filter(([count]) => tells(count));
  const exact = ([count, time]: Evidence['pairs'][number]): boolean =>
    size((nanosOfCount(count, 'SECONDS') ?? 0n) - (nanosOfTime(time, 'SECONDS', evidence.zones) ?? 0n)) <=
    SECOND;
  if (!ofDay && counts.every(({ value }) => CALENDAR_DIGITS.test(value)) && !shared.some(exact))
    return undefined;
  const pairs = shared.length > 0 ? shared : byRank({ ...evidence, counts });
  const near = elect(
    pairs.map(([count, time]) => nearUnit(count, time, evidence)),
    shared.length > 0 ? 0.3 : 0.5,
  );
  if (ofDay) return near === 'DAYS' ? undefined : near;
  return near ?? elect(counts.map(recentUnit), 0.5);
}
