/** Tells a pattern from a coincidence. These are weights of evidence: no cell's value passes through them. */

/** The natural logarithm of the number of ways to pick `picked` of `all`. */
export function logWays(all: number, picked: number): number {
  const fewer = Math.min(picked, all - picked);
  let sum = 0;
  for (let step = 1; step <= fewer; step++) sum += Math.log((all - fewer + step) / step);
  return sum;
}

/** How often unrelated edits may be expected to show a pattern that is still reported, as a logarithm. */
export const LOG_TOLERATED = Math.log(0.0101);

/** Whether `missing` of `rows` keys, picked at random, would hardly ever include `length` in a row at one of `places` places. */
export function isRareRun(length: number, missing: number, rows: number, places: number): boolean {
  let logChance = Math.log(places);
  for (let step = 0; step < length; step++) logChance += Math.log((missing - step) / (rows - step));
  return logChance < Math.log(0.001);
}
