import type { Column } from '../../core/table';
import type { Guard, Measuring } from '../shared/measures';

function comparable({ type, storage }: Column, ref: string): string {
  if (type.kind === 'text') return `${ref}::text COLLATE "C"`;
  if (type.kind === 'boolean') return `${ref}::int`;
  if (storage.base === 'oid') return `${ref}::int8`;
  return storage.base === 'money' ? `${ref}::numeric` : ref;
}

/** A float that overflows or underflows is an error here, so huge ones are worked on as exact numbers. */
function term(column: Column, ref: string, { shrink }: Guard): string {
  const number = column.type.kind === 'float' ? `${ref}::float8` : comparable(column, ref);
  return shrink === 0 ? number : `(${number}::numeric * 1e-${shrink})`;
}

export const measuring: Measuring = {
  atOnce: 200,
  extreme(which, column, ref) {
    if (column.type.kind !== 'text' || column.storage.order !== 'recoded')
      return `${which}(${comparable(column, ref)})`;
    const hex = `encode(convert_to(${ref}::text, 'UTF8'), 'hex') COLLATE "C"`;
    return `convert_from(decode(${which}(${hex}), 'hex'), 'UTF8')`;
  },
  distinct: comparable,
  sum: (column, ref, guard) => `SUM(${term(column, ref, guard)})`,
  variance(column, ref, guard) {
    const inexact = column.type.kind === 'float' && guard.shrink === 0;
    return `VAR_POP(${term(column, ref, guard)}${inexact ? ` - '${guard.low}'::float8` : ''})`;
  },
  trace(column, ref) {
    const { kind } = column.type;
    if (kind === 'integer') return `SUM(hashint8(${ref}::int8))`;
    return kind === 'timestamp' || kind === 'date'
      ? `SUM(hashfloat8(date_part('epoch', ${ref})))`
      : `SUM(hashtext(${ref}::text COLLATE "C"))`;
  },
};
