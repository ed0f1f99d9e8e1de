/** The built-in geometric types that have a well-known-text form. */

/** `((1,2),(3,4))` as `1 2,3 4`. */
function pointList(ref: string): string {
  return `translate(replace(replace(${ref}::text, '),(', ';'), ',', ' '), ';[]()', ',')`;
}

export function selectWellKnownText(base: string, ref: string): string {
  const points = pointList(ref);
  const line = `'LINESTRING(' || ${points} || ')'`;
  const ring = `'POLYGON((' || ${points} || ',' || split_part(${points}, ',', 1) || '))'`;
  if (base === 'point') return `('POINT(' || ${points} || ')')`;
  if (base === 'path') return `(CASE WHEN isopen(${ref}) THEN ${line} ELSE ${ring} END)`;
  return `(${base === 'lseg' ? line : ring})`;
}

/** Undefined for shapes that these types cannot hold, such as a polygon with a hole. */
export function fromWellKnownText(text: string): string | undefined {
  const [, shape, list] = /^(?:SRID=\d+;)?(POINT|LINESTRING|POLYGON) ?\(\(?([^()]+)\)?\)$/i.exec(text) ?? [];
  if (shape === undefined || list === undefined) return undefined;
  const points = list.split(',').map((point) => `(${point.trim().replace(/ +/, ',')})`);
  if (shape.toUpperCase() === 'POLYGON') return `(${points.slice(0, -1).join(',')})`;
  return shape.toUpperCase() === 'POINT' ? points.join(',') : `[${points.join(',')}]`;
}
