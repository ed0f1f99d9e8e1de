import { setTimeout } from 'node:timers/promises';
import type { Dataset } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { stateOfChecks, countOfTally, toItems } from '../../core/apps/marks';
import type { DatasetCount, DatasetRows } from '../../core/apps/views';
import { RowproofError } from '../../core/errors';
import { type AppSource, withReader } from '../../engine/apps/app-reader';
import { CheckedDataset, type PageRequest } from '../../engine/apps/checked-dataset';
import { perProcess } from '../../store/per-process';

export type CountMode = 'auto' | 'wait' | 'skip';

/** Up to this size, counting takes about as long as a page. */
const QUICKLY_COUNTED_ROWS = 100_000;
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
  const large = (open.relation.shape.estimatedRows ?? 0) > QUICKLY_COUNTED_ROWS;
  if (mode === 'auto' && large && open.checked.rules.length > 0 && !request.failingOnly) {
    const total = await open.count(request);
    return { total, failingRows: recentCount(source, dataset)?.failingRows ?? null };
  }
  const { total, failingRows } = countOfTally(await open.tally(), open.checked, source.restrictions);
  if ([request.search, request.column, request.ruleId].some((filter) => filter !== undefined))
    return { total: await open.count(request), failingRows };
  return { total: request.failingOnly ? (failingRows ?? total) : total, failingRows };
}

export function readLive(
  source: AppSource,
  dataset: Dataset,
  request: PageRequest,
  mode: CountMode,
): Promise<DatasetRows> {
  return withReader(source, limits.readSeconds, async (reader) => {
    const open = await CheckedDataset.open(reader, dataset);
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
  });
}
