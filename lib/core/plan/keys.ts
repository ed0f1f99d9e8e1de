import { at } from '../at';
import { joinKeyParts, type KeyPart } from '../compare/key-parts';
import type { Locator } from '../run/difference';
import { otherSide, type Side } from '../side';
import { convertValue, type Typed } from '../values/convert';
import {
  formatMoment,
  isRealDay,
  type Moment,
  momentAt,
  parseMoment,
  SECOND,
  wallNanos,
} from '../values/moment';
import { readUuid, uuidSpellings } from '../values/spellings';
import { isNull, type Row, text, type Value } from '../values/value';
import type { Plan } from './plan';

export function keyOf(plan: Plan, side: Side, row: Row): Row {
  return plan.reads[side].key.map((index) => at(row, index));
}

/** Text that equal keys share on both sides, in key order. Undefined when a part is NULL. */
export function encodeKey(plan: Plan, side: Side, key: Row): string | undefined {
  const parts: string[] = [];
  for (const [index, value] of key.entries()) {
    if (isNull(value)) return undefined;
    parts.push(at(plan.keyParts, index).encode(value));
  }
  return joinKeyParts(parts);
}

/** Text that equal keys share on both sides. It is quicker to make than `encodeKey`'s, and has no order. */
export function identifyKey({ keyParts }: Plan, key: Row): string {
  return joinKeyParts(key.map((value, part) => (isNull(value) ? '' : at(keyParts, part).identify(value))));
}

/** `identifyKey` of a row's key. */
export function identifyRow(plan: Plan, side: Side, row: Row): string {
  const { key } = plan.reads[side];
  if (key.length !== 1) return identifyKey(plan, keyOf(plan, side, row));
  const value = at(row, at(key, 0));
  return isNull(value) ? '' : at(plan.keyParts, 0).identify(value);
}

export function identityOf(plan: Plan, { keys }: Locator): string {
  const side = keys.source ? 'source' : 'target';
  return encodeKey(plan, side, keys[side] ?? []) ?? '';
}

export function typedField(plan: Plan, side: Side, index: number): Typed {
  return { type: at(plan.reads[side].fields, index).column.type, zone: plan.zones[side] };
}

/** A key of the other side, as `side` would hold it. */
export function convertKey(plan: Plan, side: Side, key: Row): Row {
  const typed = (end: Side, part: number): Typed => typedField(plan, end, at(plan.reads[end].key, part));
  return key.map((value, part) => convertValue(value, typed(otherSide(side), part), typed(side, part)));
}

/** Every spelling under which `side` could hold a difference's key. */
export function searchKeys(plan: Plan, side: Side, { keys }: Locator): Row[] {
  const key = keys[side] ?? convertKey(plan, side, keys[otherSide(side)] ?? []);
  if (plan.keyParts.every(({ family, shifted }) => !shifted && family !== 'uuid')) return [key];
  return key.reduce<Row[]>(
    (heads, value, part) =>
      heads.flatMap((head) => spellingsOf(value, at(plan.keyParts, part)).map((form) => [...head, form])),
    [[]],
  );
}

/** The minutes by which clocks are ever put forward or back. */
const CLOCK_CHANGES = [0, 30, -30, 60, -60, 120, -120];

function spellingsOf(value: Value, { family, shifted }: KeyPart): Value[] {
  const moment = shifted && !isNull(value) && value.type !== 'Date' ? parseMoment(value.value) : undefined;
  if (moment && isRealDay(moment) && !isNull(value)) {
    const moved = (minutes: number): Moment =>
      momentAt(wallNanos(moment) + BigInt(minutes * 60) * SECOND, moment.offset);
    return CLOCK_CHANGES.map((minutes) => ({
      type: value.type,
      value: formatMoment(moved(minutes), 'timestamp'),
    }));
  }
  const hex = family === 'uuid' && value.type === 'Text' ? readUuid(value) : undefined;
  return hex === undefined || isNull(value)
    ? [value]
    : [...new Set([value.value, ...uuidSpellings(hex)])].map(text);
}
