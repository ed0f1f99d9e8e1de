import { store } from '../client';
import { unpackPage } from './lines';
import { NumberSet } from './number-set';
import { batchesOfDifferences } from './read';

const PAGES_PER_READ = 64;

/** The differences whose lines pass a test. It reads the pages themselves, which is several times quicker than a listing. */
export async function numbersWhere(runId: string, passes: (line: string) => boolean): Promise<NumberSet> {
  const numbers = new NumberSet();
  // A page may end with lines that were not kept, and whose numbers went to a later one. So the last word counts.
  const judge = (number: number, line: string): void =>
    passes(line) ? numbers.add(number) : numbers.delete(number);
  for (let last: number | undefined = -1; last !== undefined;) {
    const pages: { first: number; packed: string }[] = await store().$queryRaw`
      SELECT first, encode(lines, 'hex') AS packed FROM (
        SELECT * FROM "DifferencePage" WHERE "runId" = ${runId} AND first > ${last} ORDER BY first LIMIT ${PAGES_PER_READ}) next
      ORDER BY first`;
    const unpacked = pages.map(async ({ first, packed }) => ({ first, text: await unpackPage(packed) }));
    for (const { first, text } of await Promise.all(unpacked)) {
      const lines = text.toString().split('\n').slice(0, -1);
      lines.forEach((line, place) => judge(first + place, line));
    }
    last = pages.at(PAGES_PER_READ - 1)?.first;
  }
  for await (const rows of batchesOfDifferences({ runId, ownLine: true }))
    for (const { number, line } of rows) judge(number, line);
  return numbers;
}
