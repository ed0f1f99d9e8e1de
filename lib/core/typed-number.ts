/** In threes, or in twos before the last three as in India, with one separator throughout. */
const GROUPED = /^([+-]?[1-9]\d{0,2}([,.'’_\s])(?:(?:\d{3}\2)*|(?:\d{2}\2)*)\d{3})(\.\d+)?$/;
const PLAIN = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

/** Takes out what only groups digits. A mark that could start a fraction stays: a lone point, and with `fractions` a lone comma. */
export function ungrouped(typed: string, { fractions = false } = {}): string {
  const [, whole, separator = '', fraction = ''] = GROUPED.exec(typed.trim()) ?? [];
  if (!whole) return typed;
  const groups = whole.split(separator);
  const lone = groups.length === 2 && !fraction;
  const unsure = separator === '.' ? lone || fraction : separator === ',' && lone && fractions;
  return unsure ? typed : groups.join('') + fraction;
}

/** A number as a person types it. Text that is none, or could be two, comes back for the schema to refuse. */
export function typedNumber(typed: string, { fractions = false } = {}): number | string {
  const text = ungrouped(typed, { fractions }).trim();
  // 15.000 is fifteen thousand to some, and would pass as the whole number 15.
  return PLAIN.test(text) && (fractions || !GROUPED.test(text)) ? Number(text) : typed;
}
