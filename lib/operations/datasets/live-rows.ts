import { setTimeout } from 'node:timers/promises';
import type { Dataset } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { stateOfChecks, countOfTally, toItems } from '../../core/apps/marks';
import type { DatasetCount, DatasetRows } from '../../core/apps/views';
import { isRowproofError, RowproofError } from '../../core/errors';
import { type AppSource, withReader } from '../../engine/apps/app-reader';
import { CheckedDataset, type PageRequest } from '../../engine/apps/checked-dataset';
import { perProcess } from '../../store/per-process';

export type CountMode = 'auto' | 'wait' | 'skip';

/** Up to this many rows times rules, a page waits for the count. */
const QUICKLY_COUNTED_CHECKS = 2_000_000;
const RECENT_MILLISECONDS = 10_000;

export function countLive(source: AppSource, dataset: Dataset): Promise<DatasetCount> {
  return withReader(source, limits.readSeconds, async (reader) => {
    const open = await CheckedDataset.open(reader, dataset);
    return countOfTally(await open.tally(), open.checked, source.restrictions);
  });
}

const recentCounts = (perProcess<Map<string, { count?: DatasetCount }>>('counts').value ??= new Map());

/** A count by these very rules that has just ended. If there is none, one is started for the next reader. */
function recentCount(source: AppSource, dataset: Dataset): DatasetCount | undefined {
  const key = JSON.stringify([
    dataset.id,
    { ...source.endpoint, password: '' },
    source.restrictions,
    source.definition,
  ]);
  if (recentCounts.has(key)) return recentCounts.get(key)?.count;
  recentCounts.set(key, {});
  void countLive(source, dataset)
    .then((count) => recentCounts.set(key, { count }))
    // The count stays unknown here; its own route says why.
    .catch(() => undefined)
    .then(() => setTimeout(RECENT_MILLISECONDS, undefined, { ref: false }))
    .then(() => recentCounts.delete(key));
  return undefined;
}

async function countsOf(
  open: CheckedDataset,
  source: AppSource,
  dataset: Dataset,
  request: PageRequest,
  mode: CountMode,
): Promise<Pick<DatasetRows, 'total' | 'failingRows'>> {
  if (mode === 'skip') return { total: null, failingRows: null };
  const filtered = [request.search, request.column, request.ruleId].some((filter) => filter !== undefined);
  const { rules, failure } = open.checked;
  if (mode === 'auto' && failure === null && rules.length > 0 && !request.failingOnly) {
    // A view, or a table that was just loaded, has no estimate to go by.
    const all = await open.count({});
    if (all * rules.length > QUICKLY_COUNTED_CHECKS) {
      const total = filtered ? await open.count(request) : all;
      return { total, failingRows: recentCount(source, dataset)?.failingRows ?? null };
    }
  }
  const { total, failingRows } = countOfTally(await open.tally(), open.checked, source.restrictions);
  if (filtered) return { total: await open.count(request), failingRows };
  return { total: request.failingOnly ? (failingRows ?? total) : total, failingRows };
}

/** Checks that take over `checkSeconds` cost the marks, and the rows are read again without them. */
export async function readLive(
  source: AppSource,
  dataset: Dataset,
  request: PageRequest,
  mode: CountMode,
  checkSeconds: number = limits.readSeconds,
): Promise<DatasetRows> {
  async function read(open: CheckedDataset): Promise<DatasetRows> {
    const { rows, cut } = await open.page({ ...request, limit: request.limit + 1 }, limits.resultBytes);
    if (cut && rows.length < request.limit) {
      throw new RowproofError(
        'TOO_LARGE',
        `These rows take more than ${limits.resultBytes >> 20} MB. Ask for fewer with limit.`,
      );
    }
    const counts = await countsOf(open, source, dataset, request, mode);
    return {
      columns: open.columns,
      items: toItems(rows.slice(0, request.limit), open.columns, open.checked, source.restrictions),
      more: cut || rows.length > request.limit,
      ...counts,
      checks: stateOfChecks(open.checked, source.restrictions),
      kept: null,
    };
  }
  try {
    return await withReader(source, checkSeconds, (reader) =>
      CheckedDataset.open(reader, dataset).then(read),
    );
  } catch (error) {
    const ruled = source.definition.rules.some(({ datasetId }) => datasetId === dataset.id);
    if (!ruled || !isRowproofError(error) || error.code !== 'QUERY_TIMEOUT') throw error;
    return withReader(source, limits.readSeconds, (reader) =>
      CheckedDataset.unchecked(reader, dataset, error.message).then(read),
    );
  }
}
