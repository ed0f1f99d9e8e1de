/** What the store keeps of an upload. These forms outlive the release that wrote them. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type { FileColumnType, FileLayout, FileRow } from '../../core/files/options';
import type { ColumnType } from '../../core/table';
import type { OwnType } from '../files/column-types';
import type { RawCell } from '../files/raw-table';

export interface UploadColumn extends Omit<OwnType, 'type'> {
  name: string;
  type: FileColumnType;
  /** For a decimal: how many places after the point all of its imported cells have. */
  scale?: number;
  /** The type that the file's own schema gives it. */
  declared?: ColumnType;
}

export interface UploadLayout {
  columns: UploadColumn[];
  file: FileLayout;
  /** The file has one spelling for NULL and another for empty text. */
  tellsEmptyText: boolean;
  /** What was assumed or left out. */
  notes: string[];
  bytes: number;
}

/**
 * Rules and SQL read `values`. A comparison reads the cells as they were written, since it
 * takes its types from the other side. `written` is left out where it says the same.
 */
export type StoredRow = [numberInFile: number, values: FileRow, written?: RawCell[]];

/** `rows` are the JSON texts of stored rows. */
export function packRows(rows: string[]): Buffer {
  return gzipSync(`[${rows.join(',')}]`, { level: 3 });
}

export function unpackRows(chunk: Uint8Array): StoredRow[] {
  return JSON.parse(gunzipSync(chunk).toString()) as StoredRow[];
}

/** New values by their columns' places. */
export type Patch = Record<number, string | null>;
