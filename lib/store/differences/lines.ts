/** A difference is kept as a line: its locator, a tab, and the rest. Lines are compressed together, a page at a time. */
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Difference, Locator } from '../../core/run/difference';
import { store } from '../client';
import { envelopeReader } from '../documents';

const PAGE_BYTES = 128 << 10;
const PAGES_PER_READ = 64;
const NEWLINE = 10;

const readLocator = envelopeReader<Locator>('the key of a Difference', 'keys', 'weight');
const readDifference = envelopeReader<Difference>('a Difference', 'type', 'key', 'columnDiffs', 'rows');

export function lineOf({ locator, ...rest }: Difference): string {
  return `${locator ? JSON.stringify(locator) : ''}\t${JSON.stringify(rest)}`;
}

export function locatorIn(line: string): Locator | undefined {
  const tab = line.indexOf('\t');
  return tab === 0 ? undefined : readLocator(line.slice(0, tab));
}

export function differenceIn(line: string): Difference {
  const difference = readDifference(line.slice(line.indexOf('\t') + 1));
  difference.locator = locatorIn(line);
  return difference;
}

/** The rows are most of a line, so the key is cut out. No text inside JSON can hold the bare quotes that are matched. */
export function keyIn(line: string): Difference['key'] {
  const key = /"key":(\[.*?\]),"\w+":/s.exec(line)?.[1];
  return key ? (JSON.parse(key) as Difference['key']) : differenceIn(line).key;
}

export function unpackPage(hex: string): Promise<Buffer> {
  return promisify(gunzip)(Buffer.from(hex, 'hex'), { chunkSize: PAGE_BYTES });
}

/** `start` is the place of a page's first line among all of them. */
export function toPages(lines: string[]): Promise<{ start: number; end: number; packed: Buffer }[]> {
  const starts: number[] = [];
  let bytes = Infinity;
  lines.forEach((line, place) => {
    if (bytes + line.length > PAGE_BYTES) [starts[starts.length], bytes] = [place, 0];
    bytes += line.length;
  });
  return Promise.all(
    starts.map(async (start, index) => {
      const end = starts[index + 1] ?? lines.length;
      const text = `${lines.slice(start, end).join('\n')}\n`;
      return { start, end, packed: await promisify(gzip)(text, { level: 1, chunkSize: PAGE_BYTES }) };
    }),
  );
}

/** Fills in the lines of those rows that have theirs in a page. */
export async function fetchLines(
  runId: string,
  rows: { number: number; page: number | null; line: string | null }[],
): Promise<void> {
  const wanted = new Map<number, typeof rows>();
  for (const row of rows) {
    if (row.line !== null || row.page === null) continue;
    if (!wanted.has(row.page)) wanted.set(row.page, []);
    wanted.get(row.page)?.push(row);
  }
  const firsts = [...wanted.keys()];
  for (let from = 0; from < firsts.length; from += PAGES_PER_READ) {
    const pages = await store().$queryRaw<{ first: number; packed: string }[]>`
      SELECT first, encode(lines, 'hex') AS packed FROM "DifferencePage"
      WHERE "runId" = ${runId} AND first = ANY(${firsts.slice(from, from + PAGES_PER_READ)}::int[])`;
    await Promise.all(
      pages.map(async ({ first, packed }) => {
        const text = await unpackPage(packed);
        const starts = [0];
        for (let end = 0; (end = text.indexOf(NEWLINE, end) + 1) > 0;) starts.push(end);
        for (const row of wanted.get(first) ?? [])
          row.line = text.toString(
            'utf8',
            starts[row.number - first],
            (starts[row.number - first + 1] ?? 0) - 1,
          );
      }),
    );
  }
}
