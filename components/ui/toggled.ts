/** A list of ticked choices, after one tick has changed. */
export function toggled<T>(items: T[], item: T, on: boolean): T[] {
  return on ? [...items, item] : items.filter((one) => one !== item);
}
