import { at } from '../at';
import { sumOf } from '../sum-of';
import { LOG_TOLERATED, logWays } from './chance';
import { addSample, Groups, type Held, KEPT_SAMPLES } from './groups';
import type { CellPattern, Claim, Clue, Pool } from './pattern';
import { RowSet } from './row-set';

const RECENT_PATTERNS = 4;
const REPEAT_CHANCE = 0.2;
/** A column with fewer values than this may hold codes. */
const FEW_CODES = 12;
/** A column has a few constants at most, such as a summer and a winter shift. With more, the amount simply varies. */
const MOST_CONSTANTS = 3;
/** Causes that claim one amount, length or default for all of their rows. */
const CONSTANT_CAUSES = ['TIME_SHIFT', 'SCALED', 'TRUNCATED', 'NULL_REPLACED'] as const;

/** The cells whose clues have the same two chances. */
interface Part {
  chance: number;
  poolChance: number;
  rows: RowSet;
}

interface Candidate extends Held {
  first: Omit<Clue, 'sample'>;
  parts: Part[];
  enough: number;
  samples: number[];
}

function samePattern(a: CellPattern, b: CellPattern): boolean {
  for (const field in a) if (a[field as 'cause'] !== b[field as 'cause']) return false;
  return true;
}

/** The patterns that cells of one column fit, each with those cells. */
export class Candidates extends Groups<Candidate> {
  /** Neighbouring cells tend to fit the same few patterns, which are then found without naming them. */
  private readonly recent: Candidate[] = [];
  private end = 0;
  private weighedAt = 0;

  note(row: number, clue: Clue): void {
    const candidate = this.candidateFor(clue);
    const { samples, parts } = candidate;
    const asked = clue.sample !== undefined && samples.length < KEPT_SAMPLES;
    const repeats = asked && !addSample(samples, clue.sample ?? '');
    const chance = repeats ? Math.max(REPEAT_CHANCE, clue.chance) : clue.chance;
    const poolChance = clue.among?.chance ?? 1;
    const known = parts.find((part) => part.chance === chance && part.poolChance === poolChance);
    const part = known ?? { chance, poolChance, rows: new RowSet() };
    if (!known) candidate.parts = parts.concat(part);
    candidate.enough = Math.min(candidate.enough, clue.enough ?? Infinity);
    this.grow(candidate, part.rows.add(row) + (known ? 0 : 160) + (asked && !repeats ? 10 : 0));
    this.end = Math.max(this.end, row + 1);
  }

  /** Of amounts that vary, a few that outlasted the others would look like constants. */
  override shrink(): void {
    if (this.end > this.weighedAt * 1.1) this.forgetVarying();
    super.shrink();
  }

  /** Forgets the amounts that are merely some of many which are about as common. */
  forgetVarying(): void {
    this.weighedAt = this.end;
    for (const cause of CONSTANT_CAUSES) {
      const rivals = [...this]
        .filter(([, { first }]) => first.pattern.cause === cause)
        .sort(([, a], [, b]) => b.count - a.count);
      if (rivals.length <= MOST_CONSTANTS) continue;
      // One cell may fit several lengths or factors, and counts for the widest.
      const counted = new Uint8Array(this.end);
      const claim = ({ rows }: Part): number => {
        const fresh = rows.count(counted, 0);
        rows.mark(counted);
        return fresh;
      };
      const shares = rivals.map(([, { parts }]) => sumOf(parts, claim)).sort((a, b) => b - a);
      const common = at(shares, MOST_CONSTANTS);
      if (common < 2) continue;
      for (const [name, { count }] of rivals) if (count <= common * 4) this.forget(name);
    }
  }

  /** The widest pattern that stands out among `all` open cells, and among the open cells of its pool. */
  widest(open: Uint8Array, all: number, sizeOf: (pool: Pool) => number): Claim | undefined {
    let best: Claim | undefined;
    for (const { first, count: every, parts, enough, samples } of this.values()) {
      if (every <= (best?.count ?? 0) || samples.length < (first.leastSamples ?? 0)) continue;
      if (first.mayBeCode && samples.length < Math.min(FEW_CODES, every / 2 + 1)) continue;
      const counts = parts.map(({ rows }) => rows.count(open));
      const count = counts.reduce((sum, some) => sum + some);
      if (count <= (best?.count ?? 0)) continue;
      const standsOut = (among: number, by: 'chance' | 'poolChance', cost = first.cost ?? 1): boolean =>
        parts.reduce(
          (sum, part, index) => sum + at(counts, index) * Math.log(part[by]),
          logWays(among, count) + Math.log(cost),
        ) <= LOG_TOLERATED;
      const proven =
        (count === all && count >= enough) ||
        (standsOut(all, 'chance') &&
          (!first.among || standsOut(sizeOf(first.among.pool), 'poolChance', first.among.cost)));
      const sets = parts.map(({ rows }) => rows);
      if (proven) best = { pattern: first.pattern, count, sets, samples: samples.length };
    }
    return best;
  }

  private candidateFor(clue: Clue): Candidate {
    for (const known of this.recent)
      if (known.count > 0 && samePattern(clue.pattern, known.first.pattern)) return known;
    const name = JSON.stringify(clue.pattern);
    let candidate = this.get(name);
    if (!candidate) {
      // A sample may be a slice that keeps a long value alive.
      const first = { ...clue, sample: undefined };
      candidate = this.admit(name, { count: 0, bytes: 560, first, parts: [], enough: Infinity, samples: [] });
    }
    if (this.recent.unshift(candidate) > RECENT_PATTERNS) this.recent.pop();
    return candidate;
  }
}
