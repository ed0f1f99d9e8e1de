import { aliases, type TableSettings } from './file';
import type { Findings } from './findings';
import { offsetAt, type Path, type Tree } from './tree';

/** The settings of one level of the file, in their current spellings. */
export type Layer = Omit<TableSettings, keyof typeof aliases>;

export function toLayer(written: TableSettings, path: Path, tree: Tree, findings: Findings): Layer {
  const layer: Record<string, unknown> = { ...written };
  const placeOf = (key: string): number => offsetAt(tree, [...path, key], 'key');
  for (const [alias, key] of Object.entries(aliases)) {
    if (layer[alias] === undefined) continue;
    if (layer[key] === undefined) layer[key] = layer[alias];
    else if (alias === 'whereClause')
      findings.error(placeOf(alias), `"${alias}" is an older spelling of "${key}". Give only one of them.`);
    else findings.warn(placeOf(alias), `"${alias}" has no effect, because "${key}" is given too.`);
    delete layer[alias];
  }
  if (layer.targetPartitionSizeRows !== undefined && layer.targetPartitionSizeMb !== undefined) {
    findings.error(
      placeOf(written.targetPartitionSizeMb ? 'targetPartitionSizeMb' : 'targetMbPerPartition'),
      'Give "targetPartitionSizeRows" or "targetPartitionSizeMb", not both.',
    );
  }
  return layer;
}

function isGroup(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Groups of keys merge by key; lists and scalars are replaced. A partition size replaces one in either unit. */
export function mergeLayers(under: Layer, over: Layer): Layer {
  const merged: Record<string, unknown> = { ...under };
  if (over.targetPartitionSizeMb !== undefined) delete merged.targetPartitionSizeRows;
  for (const [key, value] of Object.entries(over)) {
    const before = merged[key];
    if (value instanceof Map && before instanceof Map) merged[key] = new Map([...before, ...value]);
    else merged[key] = isGroup(value) && isGroup(before) ? { ...before, ...value } : value;
  }
  return merged;
}
