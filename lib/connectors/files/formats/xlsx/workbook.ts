import { posix } from 'node:path';
import type { DateSystem } from '../../cells/dates';
import { unreadable } from '../../refusals';
import type { Archive, XmlHandlers } from './archive';
import { type NumberStyle, styleOf } from './numbers';

export interface Sheet {
  name: string;
  hidden: boolean;
  part: string;
}

export interface Workbook {
  sheets: Sheet[];
  dateSystem: DateSystem;
  /** LibreOffice wrote it, which numbers the days before March 1900 otherwise than Excel. */
  trueDays: boolean;
  sharedTexts: string[];
  styles: NumberStyle[];
  /** Its writer did not calculate, and left a placeholder as each formula's value. */
  uncalculated: boolean;
}

/** XML cannot hold every character, so a workbook writes some as `_x000D_`. */
export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([0-9a-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

/** The parts that a part refers to, by the reference's id. */
async function linksOf(archive: Archive, part: string): Promise<Map<string, { kind: string; part: string }>> {
  const links = new Map<string, { kind: string; part: string }>();
  const folder = posix.dirname(part);
  const listing = posix.join(folder, '_rels', `${posix.basename(part)}.rels`);
  if (!archive.has(listing)) return links;
  await archive.read(listing, {
    open(tag, { Id = '', Type = '', Target = '' }) {
      if (tag === 'Relationship')
        links.set(Id, { kind: posix.basename(Type), part: posix.resolve('/', folder, Target).slice(1) });
    },
  });
  return links;
}

function sharedTextsInto(texts: string[]): XmlHandlers {
  let [text, inText, phonetic] = ['', false, false];
  return {
    open(tag) {
      if (tag === 'rPh') phonetic = true;
      inText = tag === 't' && !phonetic;
    },
    text: (piece) => void (inText && (text += piece)),
    close(tag) {
      inText = false;
      if (tag === 'rPh') phonetic = false;
      if (tag !== 'si') return;
      texts.push(unescapeText(text));
      text = '';
    },
  };
}

function stylesInto(styles: NumberStyle[]): XmlHandlers {
  const codes = new Map<string, string>();
  let inCellStyles = false;
  return {
    open(tag, { numFmtId = '0', formatCode = '' }) {
      if (tag === 'numFmt') codes.set(numFmtId, formatCode);
      if (tag === 'cellXfs') inCellStyles = true;
      if (tag === 'xf' && inCellStyles) styles.push(styleOf(Number(numFmtId), codes.get(numFmtId)));
    },
    close: (tag) => void (tag === 'cellXfs' && (inCellStyles = false)),
  };
}

export async function readWorkbook(archive: Archive): Promise<Workbook> {
  const main = [...(await linksOf(archive, '')).values()].find(({ kind }) => kind === 'officeDocument')?.part;
  if (!main || !/workbook[^/]*\.xml$/i.test(main)) {
    throw unreadable(
      'The file is a ZIP archive, but no .xlsx workbook. Unpack it; or, if it is an .ods or .xlsb workbook, save it as .xlsx.',
    );
  }
  const links = await linksOf(archive, main);
  const workbook: Workbook = {
    sheets: [],
    dateSystem: '1900',
    trueDays: false,
    sharedTexts: [],
    styles: [],
    uncalculated: false,
  };
  const isSet = (flag?: string): boolean => flag === '1' || flag === 'true';
  await archive.read(main, {
    open(tag, attributes) {
      if (tag === 'workbookPr' && isSet(attributes.date1904)) workbook.dateSystem = '1904';
      if (tag === 'fileVersion') workbook.trueDays = attributes.appName === 'Calc';
      if (tag === 'calcPr') workbook.uncalculated = isSet(attributes.fullCalcOnLoad);
      if (tag !== 'sheet') return;
      const { name = '', state = 'visible' } = attributes;
      const link = links.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1] ?? '');
      if (link?.kind === 'worksheet')
        workbook.sheets.push({ name: unescapeText(name), hidden: state !== 'visible', part: link.part });
    },
  });
  for (const { kind, part } of links.values()) {
    if (!archive.has(part)) continue;
    if (kind === 'sharedStrings') await archive.read(part, sharedTextsInto(workbook.sharedTexts));
    if (kind === 'styles') await archive.read(part, stylesInto(workbook.styles));
  }
  return workbook;
}
