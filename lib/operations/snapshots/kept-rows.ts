import { isMasked, type Restrictions } from '../../core/access/policy';
import type { Role } from '../../core/access/roles';
import type { Dataset } from '../../core/apps/definition';
import { limits } from '../../core/apps/limits';
import { type MarkedRow, type RowFilter, type Tally, toItems } from '../../core/apps/marks';
import type { DatasetColumn, DatasetCount, DatasetRows } from '../../core/apps/views';
import { type AppReader, refuseDeniedTable } from '../../engine/apps/app-reader';
import { CheckedDataset, type PageRequest } from '../../engine/apps/checked-dataset';
import type { App, AppSnapshot } from '../../store/client';
import { envelope } from '../../store/documents';
import { restrictionsOn } from '../apps/app';
import { partOf } from '../apps/parts';
import { found } from '../inputs';
import { keptCount, type KeptDataset, keptDatasets, packPart, type Part, readPart } from './snapshot';

interface KeptRows {
  columns: DatasetColumn[];
  key: string[];
  first: MarkedRow[];
  /** Absent when `first` is every row. */
  failing?: MarkedRow[];
}

const keptRowsSchema = envelope<KeptRows>('columns', 'key', 'first');

function tallyOf(rows: readonly MarkedRow[]): Tally {
  const counts = new Map<string, number>();
  for (const { flags } of rows) counts.set(flags, (counts.get(flags) ?? 0) + 1);
  return [...counts];
}

/** Keeps up to `most` rows. A larger dataset is still counted whole, and its failing rows are kept besides. */
export async function keepDataset(
  reader: AppReader,
  dataset: Dataset,
  most: number,
): Promise<{ kept: KeptDataset; part: Part }> {
  const open = await CheckedDataset.open(reader, dataset);
  const { rows, cut } = await open.page({ limit: most + 1, offset: 0 }, limits.keptBytes);
  const whole = !cut && rows.length <= most;
  const tally = whole ? tallyOf(rows) : await open.tally();
  const content: KeptRows = {
    columns: open.columns,
    key: open.relation.key.map(({ name }) => name),
    first: rows.slice(0, most),
  };
  if (!whole) {
    const request = { failingOnly: true, limit: limits.keptFailingRows, offset: 0 };
    const any = tally.some(([flags]) => flags.includes('1'));
    content.failing = any ? (await open.page(request, limits.keptBytes)).rows : [];
  }
  const { schema, name } = open.relation.shape;
  const kept: KeptDataset = {
    id: dataset.id,
    technicalId: dataset.technicalId,
    table: { schema, name },
    tally,
    rules: open.checked.rules.map(({ finding, skipReason, reads }) => ({ finding, skipReason, reads })),
    failure: open.checked.failure,
  };
  return { kept, part: await packPart(`rows ${dataset.id}`, content) };
}

async function findKept(
  app: App,
  snapshot: AppSnapshot,
  datasetId: string,
  role: Role,
): Promise<{ kept: KeptDataset; restrictions: Restrictions | null }> {
  const kept = partOf(keptDatasets(snapshot), 'dataset', datasetId);
  const restrictions = await restrictionsOn(app, role);
  refuseDeniedTable(restrictions, kept.table);
  return { kept, restrictions };
}

export async function countKept(...dataset: Parameters<typeof findKept>): Promise<DatasetCount> {
  const { kept, restrictions } = await findKept(...dataset);
  return keptCount(kept, restrictions);
}

/** It looks only at what the reader is shown, so no filter can probe a masked value. */
function meets({ values }: DatasetRows['items'][number], { search, column, value = '' }: RowFilter): boolean {
  const needle = search?.toLowerCase();
  return (
    (column === undefined || values[column] === value) &&
    (needle === undefined || Object.values(values).some((cell) => cell?.toLowerCase().includes(needle)))
  );
}

export async function readKept(
  app: App,
  snapshot: AppSnapshot,
  datasetId: string,
  role: Role,
  request: PageRequest,
): Promise<DatasetRows> {
  const { kept, restrictions } = await findKept(app, snapshot, datasetId, role);
  const content = found(await readPart(snapshot, `rows ${datasetId}`, keptRowsSchema), 'dataset', datasetId);
  const { total, failingRows, byRule, checks } = keptCount(kept, restrictions);
  const { ruleId, limit, offset } = request;
  const narrowed = failingRows !== null && (request.failingOnly === true || ruleId !== undefined);
  const masked = (name: string): boolean => isMasked(restrictions, kept.table, name);
  const columns = content.columns.map((column) => ({ ...column, masked: masked(column.name) }));

  const held = toItems((narrowed && content.failing) || content.first, columns, kept, restrictions)
    .map((item, index) => (content.key.some(masked) ? { ...item, rowId: String(index + 1) } : item))
    .filter(
      ({ findings }) =>
        !narrowed || findings.some((finding) => finding.ruleId === (ruleId ?? finding.ruleId)),
    );
  const all = !narrowed ? total : ruleId === undefined ? failingRows : (byRule[ruleId] ?? 0);
  const items = held.filter((item) => meets(item, request));
  return {
    columns,
    items: items.slice(offset, offset + limit),
    more: offset + limit < items.length,
    total: items.length,
    failingRows,
    checks,
    kept: held.length < all ? { rows: held.length, of: all } : null,
  };
}
