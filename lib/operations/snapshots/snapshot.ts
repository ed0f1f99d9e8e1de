/** How runs and versions are kept. They hold unmasked values, and the policy of the day applies when they are read. */
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import { isDenied, type Restrictions } from '../../core/access/policy';
import { WITHHELD_MESSAGE } from '../../core/access/withheld-message';
import { type Checked, countOfTally, type Tally } from '../../core/apps/marks';
import { type DatasetCount, snapshotSchema, type SnapshotView } from '../../core/apps/views';
import type { TableName } from '../../core/table';
import { type AppSnapshot, store } from '../../store/client';
import { documentIn, envelope, parseDocument } from '../../store/documents';
import { definitionOf } from '../apps/app';
import { viewOf } from '../view';

export type SnapshotKind = 'RUN' | 'VERSION';

export interface KeptDataset extends Checked {
  id: string;
  technicalId: string;
  table: TableName;
  tally: Tally;
}

export interface Part {
  name: string;
  body: Uint8Array<ArrayBuffer>;
}

export async function packPart(name: string, content: unknown): Promise<Part> {
  return { name, body: await promisify(gzip)(JSON.stringify(content), { level: 1 }) };
}

export async function readPart<T>(
  { id }: AppSnapshot,
  name: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const part = await store().appSnapshotPart.findUnique({
    where: { snapshotId_name: { snapshotId: id, name } },
  });
  if (!part) return undefined;
  return parseDocument(
    schema,
    (await promisify(gunzip)(part.body)).toString(),
    `a part of AppSnapshot ${id}`,
  );
}

/** A snapshot is taken with no policy, so a database's own words in it may quote what one hides. */
function told(message: string | null, restrictions: Restrictions | null): string | null {
  return message !== null && restrictions ? WITHHELD_MESSAGE : message;
}

const keptSchema = envelope<KeptDataset>('id', 'technicalId', 'table', 'tally', 'rules', 'failure');
export const keptDatasets = documentIn('AppSnapshot', 'summary', z.array(keptSchema));

export function keptCount(kept: KeptDataset, restrictions: Restrictions | null): DatasetCount {
  return countOfTally(kept.tally, { ...kept, failure: told(kept.failure, restrictions) }, restrictions);
}

export function toSnapshotView(snapshot: AppSnapshot, restrictions: Restrictions | null): SnapshotView {
  const datasets = keptDatasets(snapshot)
    .filter(({ table }) => !isDenied(restrictions, table))
    .map((kept) => ({ id: kept.id, technicalId: kept.technicalId, ...keptCount(kept, restrictions) }));
  const failingRows = datasets.reduce((sum, dataset) => sum + (dataset.failingRows ?? 0), 0);
  const errorMessage = told(snapshot.errorMessage, restrictions);
  const queries = snapshot.kind === 'VERSION' ? definitionOf(snapshot).queries : [];
  return viewOf(snapshotSchema, {
    ...snapshot,
    status: errorMessage !== null ? 'FAILED' : failingRows > 0 ? 'COMPLETED_WITH_WARNINGS' : 'COMPLETED',
    errorMessage,
    failingRows,
    datasets,
    queries: queries.map((query) => ({ id: query.id, technicalId: query.technicalId })),
  });
}
