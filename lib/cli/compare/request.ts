import { z } from 'zod';
import { parseUrl } from '../../connectors/url';
import { columnMappingSchema, fieldFunctionsSchema, keySchema } from '../../core/entity/definition';
import { filterSchema } from '../../core/entity/filter';
import { isRowproofError, messageOf, RowproofError } from '../../core/errors';
import { parseInput } from '../../core/parse-input';
import { optionsSchema, queryOptionsSchema } from '../../core/run/options';
import type { RunSpec } from '../../core/run/spec';
import { type Both, bothSides, type Side } from '../../core/side';
import { timeZoneSchema } from '../../core/values/zone-schema';
import { capitalize } from '../../core/wording';
import type { Database } from '../../engine/databases';
import { fromVariable, withPassword } from './credentials';
import { dataFilePath, fileEndpoints } from './file-sides';
import type { CompareFlags } from './flags';

export interface CompareRequest {
  ends: Both<Database>;
  /** What all tables share. */
  spec: Omit<RunSpec, 'sourceTable' | 'targetTable'>;
  show: number;
}

const requestSchema = z.object({
  key: keySchema.default([]),
  columns: keySchema.nullable().default(null),
  columnMapping: columnMappingSchema,
  filter: filterSchema.nullable().default(null),
  fieldFunctions: fieldFunctionsSchema,
  options: optionsSchema,
  queryOptions: queryOptionsSchema,
  timeZone: z.object({ source: timeZoneSchema, target: timeZoneSchema }),
  show: z.number({ error: 'must be a whole number' }).int().min(0),
});

function usage(message: string): never {
  throw new RowproofError('INVALID_INPUT', message);
}

function jsonObject(flag: string, text: string | undefined): object | undefined {
  if (text === undefined) return undefined;
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    usage(`${flag} is not valid JSON: ${messageOf(error)}.`);
  }
  return typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed)
    ? parsed
    : usage(`${flag} must be a JSON object.`);
}

function unitOfColumn(pair: string): [string, string] {
  const [, column = '', unit = ''] =
    /^(.+)=(\w+)$/.exec(pair) ?? usage(`--epoch-unit takes column=unit, not "${pair}".`);
  return [column, unit.toUpperCase()];
}

function optionFlags(flags: CompareFlags): object {
  const number = (text: string | undefined): number | undefined =>
    text === undefined ? undefined : Number(text);
  const options = {
    comparisonProfile: flags.lossless ? 'LOSSLESS' : flags.strict ? 'STRICT' : undefined,
    countOnly: flags.countOnly,
    visibleRowsOnly: flags.visibleRowsOnly,
    keyless: flags.keyless,
    ...(flags.binary && { skipLobColumns: false, skipByteArrayColumns: false }),
    maxEmittedDifferences: number(flags.maxDifferences),
    settleSeconds: number(flags.settleSeconds),
    strategy: flags.strategy?.toUpperCase(),
    epochUnits: flags.epochUnit && Object.fromEntries(flags.epochUnit.map(unitOfColumn)),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

function onSide<T>(side: Side, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw isRowproofError(error)
      ? new RowproofError(error.code, `${capitalize(side)}: ${error.message}`)
      : error;
  }
}

export function readRequest(given: Both<string>, flags: CompareFlags): CompareRequest {
  const urls = bothSides((side) => onSide(side, () => fromVariable(given[side])));
  const paths = bothSides((side) => dataFilePath(urls[side], urls[side] !== given[side]));
  if (paths.source === undefined && flags.targetTable !== undefined && flags.table?.length !== 1)
    usage('--target-table needs exactly one --table.');
  const files = fileEndpoints(paths, flags);
  const mapping = (flags.map ?? []).map((pair) => {
    const [, source, target] =
      /^(.+?)=(.*)$/.exec(pair) ?? usage(`--map takes source=target, not "${pair}".`);
    return [source, target || null] as const;
  });
  const { timeZone, show, ...spec } = parseInput(requestSchema, {
    key: flags.key,
    columns: flags.columns?.trim() || undefined,
    columnMapping: Object.fromEntries(mapping) as unknown,
    filter: jsonObject('--filter', flags.filter),
    fieldFunctions: jsonObject('--field-functions', flags.fieldFunctions) ?? {},
    options: {
      ...jsonObject('--options', flags.options),
      ...optionFlags(flags),
    },
    queryOptions: {
      whereConditionSource: flags.whereSource ?? flags.where,
      whereConditionTarget: flags.whereTarget ?? flags.where,
      orderBySource: flags.orderBySource,
      orderByTarget: flags.orderByTarget,
    },
    timeZone: { source: flags.sourceTimeZone ?? 'UTC', target: flags.targetTimeZone ?? 'UTC' },
    show: Number(flags.show),
  });
  const ends = bothSides((side) => ({
    endpoint: files[side] ?? onSide(side, () => withPassword(parseUrl(urls[side]))),
    timeZone: timeZone[side],
  }));
  return { ends, spec, show };
}
