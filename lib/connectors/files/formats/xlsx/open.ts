import { findByName } from '../../../../core/names';
import { plainName } from '../../column-types';
import type { DataFile, FormatReader, RawRow } from '../../raw-table';
import { OpenQuestion, unreadable } from '../../refusals';
import { gridTable } from '../grid';
import { hasContent } from '../header';
import { type Archive, openArchive } from './archive';
import { sheetRows } from './sheet-rows';
import { readWorkbook, type Sheet, type Workbook } from './workbook';

async function isFilled(archive: Archive, workbook: Workbook, sheet: Sheet): Promise<boolean> {
  try {
    for await (const rows of sheetRows(archive, workbook, sheet)) if (rows.some(hasContent)) return true;
    return false;
  } catch {
    // Its fault is reported if it is the one that is read.
    return true;
  }
}

/** The named sheet; or the only visible one with anything in it; or the one that has the table's name. */
async function chooseSheet(
  archive: Archive,
  workbook: Workbook,
  { options, table }: DataFile,
): Promise<Sheet> {
  const named = (name: string, sheets: Sheet[]): Sheet | undefined =>
    sheets.find((sheet) => sheet.name === name) ??
    findByName(plainName(name), sheets, (sheet) => plainName(sheet.name));
  const ask = (problem: string, sheets: Sheet[]): never => {
    const choices = sheets.map(({ name }) => name);
    throw new OpenQuestion({ problem, row: null, column: null, option: 'sheet', choices });
  };
  const { sheets } = workbook;
  if (options.sheet !== undefined)
    return named(options.sheet, sheets) ?? ask(`The workbook has no sheet "${options.sheet}".`, sheets);

  const filled: Sheet[] = [];
  for (const sheet of sheets) if (await isFilled(archive, workbook, sheet)) filled.push(sheet);
  if (filled.length === 0) throw unreadable('The workbook is empty: it has not even a header.');
  const visible = filled.filter(({ hidden }) => !hidden);
  const chosen = visible.length === 1 ? visible[0] : named(table?.split('.').at(-1) ?? '', visible);
  const problem = visible.length === 0 ? 'has data only on hidden sheets' : 'has several sheets with data';
  return chosen ?? ask(`The workbook ${problem}.`, filled);
}

export const openWorkbook: FormatReader = async (file, layout) => {
  const first = await openArchive(file.path);
  let workbook: Workbook;
  let sheet: Sheet;
  try {
    workbook = await readWorkbook(first);
    layout.sheets = workbook.sheets.map(({ name, hidden }) => ({ name, hidden }));
    layout.dateSystem = workbook.dateSystem = file.options.dateSystem ?? workbook.dateSystem;
    sheet = await chooseSheet(first, workbook, file);
    layout.sheet = sheet.name;
  } finally {
    first.close();
  }

  async function* records(): AsyncGenerator<RawRow[]> {
    const archive = await openArchive(file.path);
    try {
      yield* sheetRows(archive, workbook, sheet);
    } finally {
      archive.close();
    }
  }
  return gridTable(records, file.options, layout);
};
