import { z } from 'zod';
import { RowproofError } from '../../core/errors';
import { csvHeader, csvLines } from '../../core/run/csv';
import type { DifferenceView } from '../../core/run/summary';
import { type Download, downloadSchema } from '../download';
import { defineOperation } from '../operation';
import { listDifferences } from './differences';
import { byJobId, getRun } from './read';

const PAGE = 500;

export const exportRun = defineOperation({
  name: 'exportRun',
  summary: "Download a run's differences",
  permission: 'view',
  input: byJobId.extend({ format: z.enum(['csv', 'jsonl']).default('csv') }),
  output: downloadSchema,
  async run({ jobId, format }, { caller }): Promise<Download> {
    const { layout, status, sourceTable } = await getRun(caller, { jobId });
    // An empty file would read as "no differences".
    if (!layout || !status.startsWith('COMPLETED'))
      throw new RowproofError(
        'CONFLICT',
        'This run did not compare rows to the end, so it has no differences to export.',
      );
    const pageAt = async (offset: number): Promise<DifferenceView[]> =>
      (await listDifferences(caller, { jobId, offset, limit: PAGE })).items;
    const first = await pageAt(0);

    async function* chunks(): AsyncGenerator<string> {
      if (format === 'csv' && layout) yield csvHeader(layout);
      for (let page = first, offset = 0; page.length > 0 && layout; page = await pageAt((offset += PAGE))) {
        yield page
          .map((difference) =>
            format === 'csv' ? csvLines(layout, difference) : `${JSON.stringify(difference)}\n`,
          )
          .join('');
      }
    }
    const contentType = format === 'csv' ? 'text/csv; charset=utf-8' : 'application/jsonl; charset=utf-8';
    return {
      filename: `${sourceTable.replace(/[^\w.-]+/g, '_')}-${jobId.slice(0, 8)}.${format}`,
      contentType,
      chunks: chunks(),
    };
  },
});
