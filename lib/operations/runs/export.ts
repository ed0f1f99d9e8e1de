import { z } from 'zod';
import { invalidField, RowproofError } from '../../core/errors';
import { repairOptionsSchema } from '../../core/reconcile/request';
import { gapsOf } from '../../core/report/gaps';
import { csvHeader, csvIncomplete, csvLines } from '../../core/run/csv';
import type { DifferenceView } from '../../core/run/summary';
import { type Download, downloadOf, downloadSchema } from '../download';
import { reportOfRun } from '../evidence/report';
import { scriptOfRun } from '../evidence/script';
import { flagSchema } from '../inputs';
import { type Caller, defineOperation } from '../operation';
import { type Listing, listDifferences, stateSchema } from './differences';
import { byJobId, getRun } from './read';
import { findRun, refuseEmptied } from './run';

const PAGE = 2500;

/** Reads the first page at once, so that a refusal comes before the download starts. */
async function linesOf(
  caller: Caller,
  listing: Listing,
  header: string,
  lineOf: (difference: DifferenceView) => string,
  footer: string[],
): Promise<AsyncIterable<string>> {
  const first = await listDifferences(caller, { ...listing, limit: PAGE });
  async function* chunks(): AsyncGenerator<string> {
    yield header + first.items.map(lineOf).join('');
    for (let after = first.next; after !== null;) {
      const { items, total, next } = await listDifferences(caller, { ...listing, after, limit: PAGE });
      // A broken download is better than one that silently lacks rows.
      if (total !== first.total)
        throw new RowproofError('CONFLICT', 'The run was reconciled during its export.');
      yield items.map(lineOf).join('');
      after = next;
    }
    yield* footer;
  }
  return chunks();
}

function jsonLine(entry: object): string {
  return `${JSON.stringify(entry)}\n`;
}

const consent = flagSchema.describe('For `sql`, as for a reconciliation');

export const exportRun = defineOperation({
  name: 'exportRun',
  summary: "Download a run's differences, a script that fixes them, or a printable report",
  permission: 'view',
  input: byJobId.extend({
    format: z.enum(['csv', 'jsonl', 'sql', 'html']).default('csv'),
    state: stateSchema,
    deleteFilteredRows: consent,
    writePredictedValues: consent,
    allowMassDelete: consent,
    allowCascade: consent,
    allowReplicaTarget: consent,
  }),
  output: downloadSchema,
  async run({ jobId, format, state, ...consents }, { caller }): Promise<Download> {
    const run = await getRun(caller, { jobId });
    const { layout, status } = run;
    const download = (chunks: Download['chunks']): Download =>
      downloadOf(`${run.sourceTable}-${jobId.slice(0, 8)}`, format, chunks);
    if (format === 'html') return download([await reportOfRun(caller, run, state)]);
    // An empty file would read as "no differences".
    if (!layout || !status.startsWith('COMPLETED'))
      throw new RowproofError(
        'CONFLICT',
        'This run did not compare rows to the end, so it has no differences to export.',
      );
    refuseEmptied(await findRun(jobId));
    const [gaps, withState] = [gapsOf(run), state !== 'OPEN'];
    switch (format) {
      case 'sql':
        if (withState) throw invalidField('state', 'A script fixes the open differences. Leave state out.');
        return download(await scriptOfRun(caller, run, layout, repairOptionsSchema.parse(consents)));
      case 'csv': {
        const footer = gaps.map(({ code, detail }) => csvIncomplete(layout, withState, `${code}: ${detail}`));
        const lines = (one: DifferenceView): string => csvLines(layout, one, withState);
        return download(await linesOf(caller, { jobId, state }, csvHeader(layout, withState), lines, footer));
      }
      case 'jsonl': {
        const footer = gaps.map((incomplete) => jsonLine({ incomplete }));
        return download(await linesOf(caller, { jobId, state }, '', jsonLine, footer));
      }
    }
  },
});
