import type { Clue } from './pattern';

const WHOLE = /^(-?\d+)(?:\.0+)?$/;
/** Widest first: a number that wrapped at 32 bits to a small one also fits 8. */
const WIDTHS = [64, 32, 24, 16, 8];

/** The integer widths in which the source's lowest bits, read with or without a sign, give the target. */
export function wrappingClues(sourceText: string, targetText: string): Clue[] {
  const [from, to] = [WHOLE.exec(sourceText)?.[1], WHOLE.exec(targetText)?.[1]];
  if (!from || !to) return [];
  const [source, target] = [BigInt(from), BigInt(to)];
  if ((source - target) % 256n !== 0n) return [];
  return WIDTHS.filter(
    (bits) => BigInt.asIntN(bits, source) === target || BigInt.asUintN(bits, source) === target,
  ).map((bits) => ({
    pattern: { cause: 'WRAPPED', bits },
    // People who edit a number like to pick zero.
    chance: target === 0n ? 0.15 : 2 ** (2 - bits),
    sample: from,
  }));
}
