import type { Hashing } from '../shared/digest';
import { dialect } from './dialect';

export const hashing: Hashing = {
  text(field, ref, digits) {
    const { type } = field.column;
    const cell = dialect.select(field, ref);
    if (type.kind === 'binary') return `encode(${cell}, 'hex')`;
    if (type.kind === 'float') return `replace(${cell}::text, '+', '')`;
    if (type.kind === 'decimal')
      return `trim_scale(${digits === null ? cell : `round(${cell}, ${digits})`})::text`;
    if (digits !== null && (type.kind === 'time' || type.kind === 'timestamp'))
      return `${cell}::${type.kind}(${digits})::text`;
    return `concat(${cell})`;
  },
  byteLength: (text) => `octet_length(convert_to(${text}, 'UTF8'))::text`,
  concat: (parts) => dialect.concat(parts.map((part) => `(${part}) COLLATE "C"`)),
  sha256: (text) => `encode(sha256(convert_to(${text}, 'UTF8')), 'hex')`,
  hexToInteger: (hex) => `('x' || ${hex})::bit(60)::int8`,
};
