/** Comparators for values that have parts: JSON, arrays, sets and geometry. */
import type { RunOptions } from '../run/options';
import type { ColumnType } from '../table';
import { formatJson, parseJson } from '../values/json';
import { itemValue, type ListItem, listToJson, membersOf, parseList } from '../values/list';
import { readGeometry } from '../values/spellings';
import type { Present } from '../values/value';
import { byReading, type Comparator, IDENTICAL, NEVER, type Verdict } from './comparator';

/** For JSON against JSON, text or an array, and for an array against text. */
export function jsonComparator(source: ColumnType, target: ColumnType): Comparator {
  const array = [source, target].find((type) => type.kind === 'array');
  const againstText = source.kind === 'text' || target.kind === 'text';
  const read = ({ type, value }: Present): string | undefined => {
    const list = array && (type === 'Array' || againstText) ? parseList(value) : undefined;
    if (array && list) return list.bounds + formatJson(listToJson(list.items, array.element));
    const json = parseJson(value);
    return json === undefined ? undefined : formatJson(json);
  };
  return byReading(read, array ? NEVER : IDENTICAL);
}

/** A set has no order, so neither has what it is compared with. */
export function setComparator(source: ColumnType, target: ColumnType): Comparator {
  const read = (value: Present): string | undefined => {
    const members = membersOf(value);
    return members && JSON.stringify(members.toSorted());
  };
  return byReading(read, source.kind === target.kind ? IDENTICAL : NEVER);
}

export function arrayComparator(source: ColumnType, target: ColumnType, element: Comparator): Comparator {
  const compareItems = (a: ListItem, b: ListItem): Verdict => {
    if (typeof a === 'string' && typeof b === 'string')
      return element.compare(itemValue(a, source), itemValue(b, target));
    if (!Array.isArray(a) || !Array.isArray(b)) return a === b ? 'equal' : 'different';
    if (a.length !== b.length) return 'different';
    const verdicts = new Set(a.map((item, index) => compareItems(item, b[index] ?? null)));
    return verdicts.has('different') ? 'different' : verdicts.has('tolerated') ? 'tolerated' : 'equal';
  };
  const alike = source.kind === target.kind && element.bytes.kind !== 'never';
  return {
    compare(sourceValue, targetValue) {
      if (alike && sourceValue.value === targetValue.value) return 'equal';
      const [a, b] = [parseList(sourceValue.value), parseList(targetValue.value)];
      return a && b && a.bounds === b.bounds ? compareItems(a.items, b.items) : 'different';
    },
    bytes: alike ? IDENTICAL : NEVER,
    lossy: element.lossy,
    tolerates: element.tolerates,
  };
}

export function geometryComparator(source: ColumnType, target: ColumnType, options: RunOptions): Comparator {
  const keepsSrid = (type: ColumnType): boolean => type.kind !== 'geometry' || type.keepsSrid;
  const mixed = keepsSrid(source) !== keepsSrid(target);
  const reading = (withSrid: boolean): Comparator =>
    byReading(({ value }) => {
      const geometry = readGeometry(value);
      if (!geometry) return undefined;
      // A polygon that closes by itself may have been given the closing point of well-known text as well.
      const shape = mixed ? geometry.shape.replace(/(,[^,()]+)\1+\)\)$/, '$1))') : geometry.shape;
      return withSrid ? `${geometry.srid};${shape}` : shape;
    }, IDENTICAL);
  const [whole, coordinates] = [reading(true), reading(false)];
  if (!mixed || (keepsSrid(source) && options.comparisonProfile === 'LOSSLESS')) return whole;
  return {
    ...coordinates,
    compare(a, b) {
      if (coordinates.compare(a, b) === 'different') return 'different';
      return keepsSrid(source) && whole.compare(a, b) === 'different' ? 'tolerated' : 'equal';
    },
    tolerates: 'the reference system',
    lossy: 'one side keeps no reference system, so only coordinates are compared',
  };
}
