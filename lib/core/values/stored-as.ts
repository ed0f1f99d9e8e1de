/** What a column would make of a value as it stores it. */
import { foldCase, withoutTrailingSpaces } from '../compare/text';
import type { ColumnType } from '../table';
import { parseClock } from './clock';
import { compareDecimals, formatDecimal, parseDecimal, roundDecimal, truncateDecimal } from './decimal';
import { formatList, itemText, itemValue, type ListItem, parseList, setMembers } from './list';
import { floorTo, formatClock, formatMoment, isRealDay, momentAt, parseMoment, wallNanos } from './moment';
import { formatFloat, readNumber } from './number';
import { undecodedOf } from './undecoded';
import type { Present } from './value';

function roundedAndCut(nanos: bigint, digits: number | null): bigint[] {
  const step = 10n ** BigInt(9 - Math.min(9, digits ?? 9));
  return [floorTo(nanos, step), floorTo(nanos + step / 2n, step)];
}

/** What a column of this type could make of a value when it stores it. */
export function storedTexts(value: Present, type: ColumnType): string[] {
  switch (type.kind) {
    case 'integer':
    case 'decimal': {
      // A database reads text such as `007` as its number.
      const number = value.type === 'Text' ? parseDecimal(value.value.trim()) : readNumber(value);
      const scale = type.kind === 'integer' ? 0 : type.scale;
      if (typeof number !== 'object') return [value.value];
      if (scale === null) return [formatDecimal(number)];
      return [roundDecimal(number, scale), truncateDecimal(number, scale)].map(formatDecimal);
    }
    case 'float':
      return [formatFloat(Number(value.value), type.bits)];
    case 'timestamp': {
      const moment = parseMoment(value.value);
      if (!moment || !isRealDay(moment)) return [value.value];
      return roundedAndCut(wallNanos(moment), type.precision).map((wall) =>
        formatMoment(momentAt(wall, moment.offset), 'timestamp'),
      );
    }
    case 'time': {
      const clock = parseClock(value.value);
      if (!clock || clock.offset !== null || clock.nanos < 0n) return [value.value];
      return roundedAndCut(clock.nanos, type.precision).map((nanos) => formatClock(Number(nanos)));
    }
    case 'text': {
      if (undecodedOf(value)) return [value.value];
      const cut = [...value.value].slice(0, type.length ?? undefined).join('');
      return [type.padded ? withoutTrailingSpaces(cut) : cut];
    }
    case 'binary': {
      const bytes = Buffer.from(value.value, 'base64');
      const length =
        type.length === null ? bytes.length : type.fixed ? type.length : Math.min(type.length, bytes.length);
      return [Buffer.concat([bytes], length).toString('base64')];
    }
    default:
      return [value.value];
  }
}

/** A quick test that spares most values the work of `storedTexts`. */
function isPlainlyKept({ value }: Present, type: ColumnType): boolean {
  const within = (digits: number | null): boolean =>
    digits === null || (/\.(\d*)/.exec(value)?.[1]?.length ?? 0) <= digits;
  switch (type.kind) {
    case 'integer':
      return within(0);
    case 'decimal':
      return within(type.scale) && !value.includes('e');
    case 'time':
    case 'timestamp':
      return within(type.precision);
    case 'text':
      return value.length <= (type.length ?? Infinity) && !(type.padded && value.endsWith(' '));
    case 'binary':
      return !type.fixed && value.length <= (type.length ?? Infinity);
    default:
      return type.kind !== 'float';
  }
}

function isInRange({ value }: Present, { range }: ColumnType): boolean {
  if (!range || (/^\d/.test(value) && Number(value) < Number(range.most))) return true;
  const [least, number, most] = [range.least, value, range.most].map(parseDecimal);
  return (
    !least || !number || !most || (compareDecimals(least, number) <= 0 && compareDecimals(number, most) <= 0)
  );
}

function isInt64(text: string): boolean {
  return /^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

/** None when an item would be refused. */
function storedList(value: Present, element: ColumnType): Present[] {
  const list = parseList(value.value);
  if (!list) return [value];
  const refused: string[] = [];
  const stored = (item: ListItem): ListItem => {
    if (typeof item !== 'string') return item && item.map(stored);
    const [form] = storedAs(itemValue(item, element), element);
    if (!form) refused.push(item);
    return form ? itemText(form) : null;
  };
  const items = list.items.map(stored);
  return refused.length > 0 ? [] : [{ ...value, value: list.bounds + formatList(items) }];
}

/** A label may be found in any case. Any other text is refused or, if it is a number, taken for a label's place. */
function storedLabels(value: Present, isSet: boolean, labels: string[]): Present[] {
  const found = (isSet ? setMembers(value.value) : [value.value]).map((given) =>
    labels.includes(given)
      ? given
      : labels.find((label) => foldCase(label) === foldCase(withoutTrailingSpaces(given))),
  );
  return found.includes(undefined) ? [] : [{ ...value, value: found.join() }];
}

/** A database may round or cut, so there can be two forms. There is none when it would refuse the value. */
export function storedAs(value: Present, type: ColumnType): Present[] {
  if (type.strict) return [value];
  if (type.holdsAnyCell) {
    // Whatever such a column is declared as, it keeps a number as a 64-bit integer or else as a float.
    const floats =
      value.type === 'Float' || (/^(?:Integer|Decimal)$/.test(value.type) && !isInt64(value.value));
    return [floats ? { type: 'Float', value: formatFloat(Number(value.value), 64) } : value];
  }
  if (type.kind === 'array') return storedList(value, type.element);
  if (type.labels) return storedLabels(value, type.kind === 'set', type.labels);
  if (type.kind === 'float' && type.scale !== undefined) {
    const scaled = storedTexts(value, { kind: 'decimal', scale: type.scale });
    return scaled.map((text) => ({ ...value, value: formatFloat(Number(text), type.bits) }));
  }
  const forms = isPlainlyKept(value, type)
    ? [value]
    : storedTexts(value, type).map((text) => ({ ...value, value: text }));
  return forms.filter((form) => isInRange(form, type));
}
