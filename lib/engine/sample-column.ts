import type { Session } from '../connectors/connector';
import type { Column, TableShape } from '../core/table';
import { type Field, rowsOf } from '../core/values/batch';
import { isNull, type Present, type Row } from '../core/values/value';

const SAMPLE_ROWS = 2000;

/** Some of a column's values that are neither NULL nor blank, each with the fields `beside` it in its row. */
export async function sampleColumn(
  session: Session,
  table: TableShape,
  column: Column,
  beside: Field[] = [],
): Promise<{ value: Present; row: Row }[]> {
  const fields = [{ column }, ...beside];
  const sample: { value: Present; row: Row }[] = [];
  // As the read's key, the column is never NULL.
  const read = { table, fields, key: [0] };
  for await (const batch of session.scan(read, { keys: {}, limit: SAMPLE_ROWS }, 'any'))
    for (const [value, ...row] of rowsOf(batch, fields))
      if (value && !isNull(value) && value.value.trim() !== '') sample.push({ value, row });
  return sample;
}
