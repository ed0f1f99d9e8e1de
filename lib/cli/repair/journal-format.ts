/**
 * A journal is text. Its first line names the format and counts the batches that were flushed, so that a journal which
 * has lost its end is told from one that a crash cut short. Each other line is a checksum, a space and a record as JSON.
 */
import { createHash } from 'node:crypto';
import type { RepairOptions } from '../../core/reconcile/request';
import type { Notice } from '../../core/run/notice';
import type { Layout } from '../../core/run/summary';
import type { WriteSet } from '../../engine/repair/journal';
import type { TargetMark } from './target-mark';

export interface WrittenTable {
  /** The source's name. */
  table: string;
  layout: Layout;
  visibleRowsOnly: boolean;
  ownRowsOnly?: boolean;
}

export type JournalRecord =
  | { type: 'start'; startedAt: string; by: string; target: TargetMark; options: RepairOptions }
  | ({ type: 'table'; index: number } & WrittenTable)
  | ({ type: 'batch'; index: number } & WriteSet)
  /** Batches are numbered from 0. One that has neither record is in doubt. */
  | { type: 'landed' | 'discarded'; batch: number }
  | { type: 'end'; notices: Notice[]; skipped: [table: string, rows: number][] };

export const FORMAT = 'rowproof journal 1';
export const CHECKSUM_LENGTH = 16;

/** Always of one length, since it is written again in place. */
export function firstLine(batches: number): string {
  return `${FORMAT} batches ${String(batches).padStart(10, '0')}\n`;
}

/** It covers the checksum before it, so that no line can be dropped or moved. */
export function checksumOf(previous: string, json: string | Buffer): string {
  return createHash('sha256').update(previous).update(json).digest('hex').slice(0, CHECKSUM_LENGTH);
}
