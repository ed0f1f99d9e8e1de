import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { orUnwritable, refuseUnwritable } from '../output-file';
import type { ReportFlags } from './flags';
import { junitReport } from './junit';
import { markdownReport } from './markdown';
import type { Results } from './results';

/** Refuses a bad path before hours of work, so call it after every other check. `taken` are the command's other files. */
export function prepareReports(
  { junit, markdown }: ReportFlags,
  taken: (string | undefined)[] = [],
): (results: Results) => void {
  const reports = [
    { path: junit, what: 'JUnit report', render: junitReport, other: markdown },
    { path: markdown, what: 'Markdown summary', render: markdownReport, other: junit },
  ].flatMap(({ path, ...report }) => (path === undefined ? [] : { path, ...report }));
  for (const { path, what, other } of reports)
    refuseUnwritable(path, what, { taken: [...taken, other], makesFolders: true });
  // An earlier report must not pass for this one's.
  for (const { path } of reports) if (existsSync(path)) writeFileSync(path, '');

  return (results) => {
    for (const { path, what, render } of reports) {
      const text = render(results);
      orUnwritable(path, what, () => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text);
      });
    }
  };
}
