const PART = /\s*(?:"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|\[([^\]]+)\]|([^."`[\s][^.]*?))\s*(\.(?!$)|$)/y;

export interface QualifiedName {
  database: string | null;
  schema: string | null;
  name: string;
}

/** Reads `table`, `schema.table` or `database.schema.table`. A part may be quoted as in any common SQL. */
export function parseTableName(text: string): QualifiedName | undefined {
  const parts: string[] = [];
  for (PART.lastIndex = 0; PART.lastIndex < text.length;) {
    const [whole, double, back, bracketed, bare] = PART.exec(text) ?? [];
    if (whole === undefined) return undefined;
    parts.unshift(double?.replaceAll('""', '"') ?? back?.replaceAll('``', '`') ?? bracketed ?? bare ?? '');
  }
  const [name, schema = null, database = null, excess] = parts;
  return name === undefined || excess !== undefined ? undefined : { database, schema, name };
}

export function formatTableName(parts: readonly string[]): string {
  return parts
    .map((part) => (/^["`[\s]|\.|\s$/.test(part) ? `"${part.replaceAll('"', '""')}"` : part))
    .join('.');
}
