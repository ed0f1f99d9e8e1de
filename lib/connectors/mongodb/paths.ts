import type { Column } from '../../core/table';

export type Path = readonly string[];

export const ID = '_id';

/** A dot within a field's own name is written `\.`, and a backslash that could be taken for such a mark is doubled. */
export function nameOf(path: Path): string {
  return path.map((name) => name.replace(/\.|\\(?=[.\\]|$)/g, '\\$&')).join('.');
}

export function parsePath(name: string): Path {
  const path = [''];
  for (const [token, marked] of name.matchAll(/\\([.\\])|[^]/g)) {
    if (token === '.') path.push('');
    else path.push(`${path.pop()}${marked ?? token}`);
  }
  return path;
}

export function pathOf({ storage }: Column): Path {
  return JSON.parse(storage.path ?? '[]') as Path;
}

/** Whether a query can name it with dots. */
export function isPlain(path: Path): boolean {
  return path.every((name) => name !== '' && !name.includes('.') && !name.startsWith('$'));
}

export function isWithin(name: string, outer: string): boolean {
  return name.startsWith(`${outer}.`);
}
