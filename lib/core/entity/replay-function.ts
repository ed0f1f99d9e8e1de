import type { ColumnType } from '../table';
import { compileDatePattern } from '../values/date-pattern';
import { formatMoment, isRealDay, parseMoment } from '../values/moment';
import { formatFloat } from '../values/number';
import { isNull, type Present, text, type Value, valueTypeOf } from '../values/value';
import type { FieldFunction } from './field-functions';

export interface Replay {
  /** The type of what the function writes. */
  type: ColumnType;
  /** False for a function that writes a constant. */
  readsSource: boolean;
  apply(value: Value): Value;
}

const TEXT: ColumnType = { kind: 'text', length: null };

function constant(type: ColumnType, value: string): Replay {
  return { type, readsSource: false, apply: () => ({ type: valueTypeOf(type), value }) };
}

/** NULL stays NULL, and a value that the function cannot read stays as it is. */
function mapping(type: ColumnType, map: (value: string) => Present | undefined): Replay {
  return { type, readsSource: true, apply: (value) => (isNull(value) ? value : (map(value.value) ?? value)) };
}

/** Undefined when the function's result cannot be predicted. */
export function replayOf(definition: FieldFunction): Replay | undefined {
  switch (definition.type) {
    case 'Date2Str': {
      const pattern = compileDatePattern(definition.pattern);
      return mapping(TEXT, (value) => {
        const moment = parseMoment(value) ?? parseMoment(`1970-01-01 ${value}`);
        return text(moment && isRealDay(moment) ? pattern.format(moment) : value);
      });
    }
    case 'Str2Date': {
      const pattern = compileDatePattern(definition.pattern);
      const type: ColumnType = pattern.hasTime
        ? { kind: 'timestamp', precision: 9, zoned: pattern.hasOffset }
        : { kind: 'date' };
      return mapping(type, (value) => {
        const moment = pattern.parse(value);
        return (
          moment && {
            type: valueTypeOf(type),
            value: formatMoment(moment, pattern.hasTime ? 'timestamp' : 'date'),
          }
        );
      });
    }
    case 'Upper':
      return mapping(TEXT, (value) => text(value.toUpperCase()));
    case 'Lower':
      return mapping(TEXT, (value) => text(value.toLowerCase()));
    case 'Trim':
      return mapping(TEXT, (value) => text(value.trim()));
    case 'StaticStr':
      return constant(TEXT, definition.value);
    case 'StaticShort':
    case 'StaticInt':
    case 'StaticLong':
      return constant({ kind: 'integer' }, BigInt(definition.value).toString());
    case 'StaticFloat':
    case 'StaticDouble': {
      const bits = definition.type === 'StaticFloat' ? 32 : 64;
      return constant({ kind: 'float', bits }, formatFloat(Number(definition.value), bits));
    }
    case 'StaticBD':
      return constant({ kind: 'decimal', scale: null }, String(definition.value));
    case 'LocalTs':
    case 'LocalDate':
    case 'TsOff':
    case 'RecordID':
    case 'CustomFn':
      return undefined;
  }
}
