import type { ColumnType } from '../../core/table';

/** A declared type is only a hint: it says how to read the cells that fit it. */
export function declaredType(declared: string): ColumnType {
  const name = declared.toUpperCase();
  const [first, second] = (name.match(/\d+(?=\s*[,)])/g) ?? []).map(Number);
  if (/^BOOL/.test(name)) return { kind: 'boolean' };
  if (/^(?:DATETIME|TIMESTAMP)/.test(name))
    return { kind: 'timestamp', precision: first ?? null, zoned: false };
  if (name === 'DATE') return { kind: 'date' };
  if (/^TIME\b/.test(name)) return { kind: 'time', precision: first ?? null, zoned: false };
  if (name === 'JSON') return { kind: 'json' };
  if (name === 'UUID') return { kind: 'uuid' };
  if (/^(?:DECIMAL|NUMERIC|NUMBER)/.test(name))
    return { kind: 'decimal', scale: second ?? (first === undefined ? null : 0) };
  if (/INTERVAL|POINT/.test(name)) return { kind: 'dynamic' };
  if (name.includes('INT')) return { kind: 'integer' };
  if (/CHAR|CLOB|TEXT/.test(name))
    return { kind: 'text', length: first ?? null, large: name.includes('CLOB') };
  if (/BLOB|BINARY/.test(name))
    return { kind: 'binary', length: first ?? null, large: name.includes('BLOB') };
  if (/REAL|FLOA|DOUB/.test(name)) return { kind: 'float', bits: 64 };
  return { kind: 'dynamic' };
}
