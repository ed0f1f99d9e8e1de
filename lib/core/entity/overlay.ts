import type { ColumnMapping } from './definition';

/** A target column that `over` gives to another source column is no longer `base`'s to give. */
export function overlaidMapping(base: ColumnMapping, over: ColumnMapping): ColumnMapping {
  const taken = Object.values(over);
  const kept = Object.entries(base).filter(([, target]) => target === null || !taken.includes(target));
  return Object.fromEntries([...kept, ...Object.entries(over)]);
}

/** The entries of `mapping` that `base` does not have. */
export function mappingBeyond(base: ColumnMapping, mapping: ColumnMapping): ColumnMapping {
  return Object.fromEntries(Object.entries(mapping).filter(([source, target]) => base[source] !== target));
}
