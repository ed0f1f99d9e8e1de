/** In threes, or in twos before the last three as in India, with one separator throughout. */
const GROUPED = /^([+-]?[1-9]\d{0,2}([,.'’_\s])(?:(?:\d{3}\2)*|(?:\d{2}\2)*)\d{3})(\.\d+)?$/;
const PLAIN = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

/**
 * A number as a person types it. Where fractions are taken, a point always starts one, and a lone comma might, so
 * `1,500` is not read. Text that is not read comes back as it is, for the schema to refuse at its field.
 */
export function typedNumber(typed: string, { fractions = false } = {}): number | string {
  const text = typed.trim();
  const [, whole, separator = '', fraction = ''] = GROUPED.exec(text) ?? [];
  const groups = whole?.split(separator);
  const unsure = fractions && groups?.length === 2 && ',.'.includes(separator) && !fraction;
  if (groups && !unsure && !(separator === '.' && fraction)) return Number(groups.join('') + fraction);
  return PLAIN.test(text) && Number.isFinite(Number(text)) ? Number(text) : typed;
}
