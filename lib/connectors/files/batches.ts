import { at } from '../../core/at';
import type { TableShape } from '../../core/table';
import { type Batch, BOXED_CELL, type Field, NULL_CELL } from '../../core/values/batch';
import type { Present } from '../../core/values/value';
import { binaryCell } from '../shared/binary-cell';
import type { RawRow } from './raw-table';
import { OpenQuestion } from './refusals';
import { type Reading, settle } from './settle';
import type { Survey } from './survey';

export interface FieldReader extends Pick<Reading, 'read'> {
  field: Field;
}

/** It throws if one of the fields is in question. A column that is not read may stay so. */
export function readersOf(survey: Survey, { columns }: TableShape, fields: Field[]): FieldReader[] {
  const types = columns.map(({ type }) => type);
  const readings = settle(survey, types);
  return fields.map((field) => {
    const place = columns.findIndex(({ name }) => name === field.column.name);
    const { read, question } = at(readings, place);
    if (question) throw new OpenQuestion(question);
    return { read, field };
  });
}

/** Cells are gathered as text of one character per byte, so that a whole block becomes bytes at once. */
export function batchOf(rows: RawRow[], readers: FieldReader[]): Batch {
  const offsets = new Int32Array(rows.length * readers.length * 2);
  let boxed: Map<number, Present> | undefined;
  let [text, slot] = ['', 0];
  for (const row of rows) {
    for (const { read, field } of readers) {
      const cell = read(row);
      if (typeof cell === 'string') {
        offsets[slot++] = text.length;
        if (field.column.type.kind === 'binary')
          text += binaryCell(Buffer.from(cell, 'base64'), field).toString('latin1');
        else text += /[\x80-\uffff]/.test(cell) ? Buffer.from(cell).toString('latin1') : cell;
        offsets[slot++] = text.length;
      } else {
        if (cell) (boxed ??= new Map()).set(slot, cell);
        offsets.fill(cell ? BOXED_CELL : NULL_CELL, slot, (slot += 2));
      }
    }
  }
  return { bytes: Buffer.from(text, 'latin1'), offsets, rows: rows.length, boxed };
}
