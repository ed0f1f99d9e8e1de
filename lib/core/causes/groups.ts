/** Evidence is kept within a budget. A row whose evidence was given up is unexplained, never wrongly explained. */

/** Past this many groups, those of only one row are forgotten. */
export const MOST_GROUPS = 2048;
export const KEPT_SAMPLES = 64;

/** What is held of `count` cells, in about `bytes` of memory. */
export interface Held {
  count: number;
  bytes: number;
}

export interface Holder extends Held {
  shrink(): void;
}

/** Shrinks first what holds many bytes for few cells, such as a column whose values never repeat. */
export function fitWithin(budget: number, holders: readonly Holder[]): void {
  const total = (): number => holders.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total() <= budget) return;
  const waste = ({ bytes, count }: Held): number => bytes ** 2 / (count + 1);
  let limit = holders.reduce((most, holder) => Math.max(most, waste(holder)), 0);
  while (total() > budget * 0.8 && (limit /= 2) > 1)
    for (const holder of holders) if (waste(holder) > limit) holder.shrink();
}

/** Stands for a text where different ones are only counted. A collision counts too few, which proves less. */
export function hashOf(text: string, longest = Infinity): number {
  const length = Math.min(text.length, longest);
  let hash = Math.imul(length, 0x01000193);
  for (let index = 0; index < length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x5bd1e995) ^ (hash >>> 13);
  return hash;
}

/** Adds a text to the first few different ones, and says whether it did. */
export function addSample(samples: number[], text: string): boolean {
  if (samples.length >= KEPT_SAMPLES) return false;
  const hash = hashOf(text);
  return !samples.includes(hash) && samples.push(hash) > 0;
}

/** Groups of rows by name, of which the narrowest can be forgotten. A forgotten group's count is zero. */
export class Groups<Group extends Held> extends Map<string, Group> implements Holder {
  count = 0;
  bytes = 0;
  private forgetAt = MOST_GROUPS;

  admit(name: string, group: Group): Group {
    if (this.size >= this.forgetAt) {
      for (const [other, { count }] of this) if (count === 1) this.forget(other);
      this.forgetAt = this.size + MOST_GROUPS;
    }
    this.set(name, group);
    this.bytes += group.bytes += name.length * 2;
    return group;
  }

  /** Counts one more row of a group, which took `bytes`. */
  grow(group: Group, bytes: number): void {
    group.count++;
    group.bytes += bytes;
    this.count++;
    this.bytes += bytes;
  }

  forget(name: string): void {
    const group = this.get(name);
    if (!group) return;
    this.delete(name);
    this.count -= group.count;
    this.bytes -= group.bytes;
    group.count = 0;
  }

  /** The widest group stays, since it takes only a few bits for a row. */
  shrink(): void {
    const half = this.bytes / 2;
    for (const [name] of [...this].sort((a, b) => a[1].count - b[1].count))
      if (this.bytes > half && this.size > 1) this.forget(name);
  }
}
