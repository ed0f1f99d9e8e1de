export function appLink(appId: string, ...path: string[]): string {
  return ['/apps', appId, ...path].join('/');
}

/** Leaves out the fields that have no value. */
export function withQuery(
  path: string,
  fields: Record<string, string | number | boolean | undefined>,
): string {
  const given = Object.entries(fields).filter(
    ([, value]) => value !== undefined && value !== false && value !== '',
  );
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query === '' ? path : `${path}?${query}`;
}
