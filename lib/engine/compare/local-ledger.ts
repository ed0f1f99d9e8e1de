import { type Extent, SpillFile } from '../../connectors/shared/spill-file';
import type { Findings } from '../../core/causes/find-causes';
import { addTallies, emptyTally, placeOf, type Tally } from '../../core/compare/tally';
import { type Counters, countersFrom, type Difference, type DifferenceType } from '../../core/run/difference';
import type { RunOptions } from '../../core/run/options';
import { type Ledger, type Progress, type Recorded, sectionOf, type Slice, type Work } from './ledger';

interface Page {
  section: number;
  /** In memory while there is room, else on disk. */
  content: Difference[] | Extent;
  types: DifferenceType[];
}

const HELD_WEIGHT = 12 << 20;

/** The ledger of a run that lives and dies with this process. */
export class LocalLedger implements Ledger {
  progress: Progress | undefined;
  findings: Findings = { causes: [], spans: [] };
  private readonly file = new SpillFile();
  private readonly claimed: { index: number; tally: Tally; done: boolean }[] = [];
  private pages: Page[] = [];
  private unclaimed: Slice[] = [];
  private weight = 0;
  private recorded = 0;
  private capped = false;
  private discarded = 0;

  constructor(private readonly options: RunOptions) {}

  /** Rows read so far, by finished and running slices. */
  get tally(): Tally {
    return this.claimed.map(({ tally }) => tally).reduce(addTallies, emptyTally());
  }

  async begin(divide: () => Promise<Work>): Promise<Work> {
    const work = await divide();
    this.unclaimed = [...work.slices];
    this.keep({ index: 0 }, work.initial);
    return work;
  }

  claim(tally: Tally): Promise<Slice | undefined> {
    const slice = this.capped ? undefined : this.unclaimed.shift();
    if (slice) this.claimed.push({ index: slice.index, tally, done: false });
    return Promise.resolve(slice);
  }

  record(slice: Slice, differences: Difference[]): Promise<boolean> {
    const room = Math.max(0, this.options.maxEmittedDifferences - this.recorded);
    this.capped ||= differences.length > room;
    this.keep(slice, differences.slice(0, room));
    return Promise.resolve(!this.capped);
  }

  finish({ index }: Slice): Promise<void> {
    const slice = this.claimed.find((claimed) => claimed.index === index);
    if (slice) slice.done = true;
    return Promise.resolve();
  }

  awaitScan(): Promise<{ tally: Tally; capped: boolean }> {
    return Promise.resolve({ tally: this.tally, capped: this.capped });
  }

  async revise(step: (differences: Difference[]) => Promise<(Difference | null)[]>): Promise<void> {
    for (const [index, page] of this.pages.entries()) {
      if (page.types.length === 0) continue;
      const before = this.read(page);
      const after = await step(before);
      if (after.every((difference, place) => difference === before[place])) continue;
      const kept = after.filter((difference) => difference !== null);
      this.discarded += before.length - kept.length;
      this.pages[index] = this.write(page.section, kept);
    }
  }

  totals(): Promise<{ counters: Counters; discarded: number }> {
    const counters = countersFrom(this.pages.flatMap(({ types }) => types.map((type) => [type, 1] as const)));
    return Promise.resolve({ counters, discarded: this.discarded });
  }

  async explain(find: (recorded: Recorded) => Promise<Findings>): Promise<void> {
    this.findings = await find({
      slices: this.claimed.map(({ tally, ...slice }) => ({ ...slice, keys: placeOf(tally) })),
      each: (visit) => {
        for (const page of this.listed())
          for (const difference of this.read(page)) visit(difference, page.section);
        return Promise.resolve();
      },
    });
  }

  report(progress: Progress): void {
    this.progress = progress;
  }

  *differences(): Generator<Difference> {
    for (const page of this.listed()) yield* this.read(page);
  }

  close(): void {
    this.file.close();
  }

  private listed(): Page[] {
    return this.pages.toSorted((a, b) => a.section - b.section);
  }

  private keep(slice: Slice, differences: Difference[]): void {
    this.recorded += differences.length;
    const sections = differences.map((difference) => sectionOf(difference, slice, this.options));
    for (const section of new Set(sections)) {
      this.pages.push(
        this.write(
          section,
          differences.filter((_, index) => sections[index] === section),
        ),
      );
    }
  }

  private write(section: number, differences: Difference[]): Page {
    this.weight += differences.reduce((sum, { locator }) => sum + (locator?.weight ?? HELD_WEIGHT), 0);
    const content =
      this.weight <= HELD_WEIGHT
        ? differences
        : this.file.append(
            differences.map((difference) => JSON.stringify(difference)),
            'utf8',
          );
    return { section, content, types: differences.map(({ type }) => type) };
  }

  private read({ content }: Page): Difference[] {
    return Array.isArray(content)
      ? content
      : Array.from(this.file.read(content, 'utf8'), (record) => JSON.parse(record) as Difference);
  }
}
