import { stat } from 'node:fs/promises';
import { messageOf, RowproofError } from '../../core/errors';
import {
  DEFAULT_CENTURY_START,
  type FileLayout,
  fileLimits,
  type FileOptions,
} from '../../core/files/options';
import type { ColumnType } from '../../core/table';
import { Evidence } from './evidence';
import { detectFormat, formatReaders } from './formats/detect-format';
import { type DataFile, hasOwnNull, type RawRow, type RawTable } from './raw-table';
import { OpenQuestion, quoteCell, unreadable } from './refusals';

export interface SurveyedColumn {
  name: string;
  /** Among a row's cells. */
  place: number;
  declared?: ColumnType;
  evidence: Evidence;
}

/** What one reading of a whole file found. */
export interface Survey {
  options: FileOptions;
  layout: FileLayout;
  columns: SurveyedColumn[];
  rows: number;
  bytes: number;
  firstRows: RawRow[];
  /** The file has one spelling for NULL and another for empty text. */
  tellsEmptyText: boolean;
  notes: string[];
  /** Reads the rows again. It fails if the file is no longer the one that was surveyed. */
  blocks(): AsyncIterable<RawRow[]>;
}

export type Proceed = (rows: number) => void;

/** Text that changes whenever the file does. */
export async function versionOf(path: string): Promise<{ version: string; bytes: number }> {
  const stats = await stat(path).catch((error: unknown) => {
    const absent = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const why = absent ? `There is no file ${path}.` : `The file cannot be opened (${messageOf(error)}).`;
    throw new RowproofError('CONNECTION_FAILED', why);
  });
  if (!stats.isFile()) {
    const why = stats.isDirectory() ? 'a folder' : 'a pipe or a device, which cannot be read twice';
    throw new RowproofError('CONNECTION_FAILED', `${path} is ${why}. Name a file.`);
  }
  return { version: `${stats.ino} ${stats.size} ${stats.mtimeMs}`, bytes: stats.size };
}

function nameColumns(table: RawTable, evidence: Evidence[], file: DataFile, row?: number): SurveyedColumn[] {
  const headings = table.names.map((name) =>
    name
      .replace(/[\u200b\ufeff]/g, '')
      .replace(/\s+/g, ' ')
      .trim(),
  );
  const taken = new Set<string>();
  return evidence.flatMap((seen, place) => {
    const heading = headings[place] ?? '';
    if (heading === '' && seen.filled === 0 && row !== 0) return [];
    if (taken.has(heading) && file.options.duplicateHeaders !== 'number') {
      throw new OpenQuestion({
        problem: `Columns ${headings.indexOf(heading) + 1} and ${place + 1} are both named ${quoteCell(heading)}${row ? ` in row ${row}` : ''}.`,
        row: row ?? null,
        column: heading,
        option: 'duplicateHeaders',
        choices: ['number'],
      });
    }
    const stem = heading || `column_${place + 1}`;
    let name = stem;
    for (let count = 2; taken.has(name) || (name !== heading && headings.includes(name)); count++)
      name = `${stem}_${count}`;
    taken.add(name);
    return { name, place, declared: table.declared?.[place], evidence: seen };
  });
}

function tellsEmptyText(table: RawTable, layout: FileLayout, columns: SurveyedColumn[]): boolean {
  if (hasOwnNull(layout)) return true;
  return columns.some(({ evidence: { clues } }) => clues.emptyText && (!table.quotesAll || clues.nothing));
}

/**
 * Reads a whole file once, for the clue to a column may be in its last row. What is detected goes into
 * `layout` as it is found. `proceed` is called between blocks with the size so far, and may throw to stop the reading.
 */
export async function surveyFile(
  file: DataFile,
  { layout = { format: 'csv' }, proceed }: { layout?: FileLayout; proceed?: Proceed } = {},
): Promise<Survey> {
  const { options } = file;
  const { version, bytes } = await versionOf(file.path);
  layout.format = await detectFormat(file);
  const table = await (await formatReaders[layout.format]())(file, layout);
  const markers = new Set<unknown>(options.nullMarkers);

  async function* blocks(): AsyncGenerator<RawRow[]> {
    for await (const block of table.blocks()) {
      for (const row of markers.size > 0 ? block : [])
        row.cells = row.cells.map((cell) => (markers.has(cell) ? null : cell));
      yield block;
    }
    if ((await versionOf(file.path)).version !== version)
      throw new RowproofError('TABLE_CHANGED', 'The file changed while it was being read. Try again.');
  }

  const evidence: Evidence[] = [];
  const firstRows: RawRow[] = [];
  const widen = (): void => {
    while (evidence.length < table.names.length)
      evidence.push(new Evidence(options.centuryStart ?? DEFAULT_CENTURY_START));
  };
  let rows = 0;
  for await (const block of blocks()) {
    proceed?.(rows + block.length);
    widen();
    for (const row of block) {
      if (rows++ < fileLimits.previewRows) firstRows.push(row);
      for (let place = 0; place < evidence.length; place++)
        evidence[place]?.add(row.cells[place], row.number);
    }
  }
  widen();

  const columns = nameColumns(table, evidence, file, layout.headerRow);
  if (columns.length === 0) throw unreadable('The file is empty: it names no column.');
  return {
    options,
    layout,
    columns,
    rows,
    bytes,
    firstRows,
    tellsEmptyText: tellsEmptyText(table, layout, columns),
    notes: table.notes(),
    blocks,
  };
}
