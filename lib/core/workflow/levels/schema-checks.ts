import type { MappedColumn } from '../../plan/map-columns';
import { type Both, bothSides, type Side } from '../../side';
import type { Column, TableShape } from '../../table';
import { compareKinds, compareSize, type Fit, type Size, sizes } from '../../types/compare-types';
import { countedAs, type DeclaredType, declaredTypeOf } from '../../types/declared-type';
import { isOfType } from '../../types/type-names';
import { matchingColumns } from '../column-match';
import type { CheckResult, SchemaCheck } from '../results';
import type { WorkflowObject } from '../workflow';

type TypeCheck = Omit<SchemaCheck, 'column'>;

const FITS: Record<Fit, [CheckResult, detail: string | null]> = {
  equivalent: ['SUCCESS', null],
  changed: ['WARNING', 'The types differ, but the one can hold the values of the other.'],
  wider: ['WARNING', 'The target is wider.'],
  coarser: ['WARNING', 'The target is narrower.'],
  narrower: ['FAILURE', 'The target is narrower.'],
};
const OTHER_KIND =
  'The target is not a type that the source maps to. If that is meant, say so in validationCustomTypeRules.';

const SIZE_CRITERIA: Record<Size, SchemaCheck['criterion']> = {
  length: 'CHARACTER_MAXIMUM_LENGTH',
  precision: 'NUMERIC_PRECISION',
  scale: 'NUMERIC_SCALE',
  fraction: 'DATETIME_PRECISION',
};

/** A size that only one of the types has is reported when `thorough`, as a warning. */
function checkSizes(types: Both<DeclaredType>, acrossEngines: boolean, thorough: boolean): TypeCheck[] {
  return sizes.flatMap((size): TypeCheck[] => {
    const shown = bothSides((side) => types[side][size]?.toString().replace('Infinity', 'unlimited') ?? null);
    const fit = compareSize(size, types, acrossEngines);
    if (!fit && (!thorough || shown.source === shown.target)) return [];
    const [result, detail] = fit ? FITS[fit] : (['WARNING', 'Only one type has this.'] as const);
    return [{ criterion: SIZE_CRITERIA[size], ...shown, result, detail }];
  });
}

function checkType(
  object: WorkflowObject,
  columns: Both<Column>,
  sourceNames: string[],
  acrossEngines: boolean,
): TypeCheck[] {
  const { source, target } = columns;
  const rule = object.typeRules.find(
    ({ match, sourceType }) =>
      matchingColumns(match, sourceNames, object.isCaseSensitive).includes(source.name) &&
      (sourceType === null || isOfType(source, sourceType)),
  );
  const types = bothSides((side): DeclaredType => {
    const custom = !rule && object.customTypes[side].find(({ type }) => isOfType(columns[side], type));
    const own = declaredTypeOf(columns[side]);
    return custom ? countedAs(own, custom.mapsTo) : own;
  });
  const check = { criterion: 'DATA_TYPE', source: types.source.label, target: types.target.label } as const;
  if (rule) {
    const result = isOfType(target, rule.targetType) ? 'SUCCESS' : 'FAILURE';
    const detail = `A type rule expects ${rule.targetType}.`;
    return [{ ...check, result, detail }, ...checkSizes(types, acrossEngines, true)];
  }
  const [result, detail] = FITS[compareKinds(types, acrossEngines)];
  return [
    { ...check, result, detail: result === 'FAILURE' ? OTHER_KIND : detail },
    ...checkSizes(types, acrossEngines, false),
  ];
}

/** The catalog does not know which of a view's columns can hold NULL. */
function checkNullable(tables: Both<TableShape>, columns: Both<Column>): TypeCheck[] {
  if (tables.source.isView || tables.target.isView) return [];
  const nullable = bothSides(
    (side) => columns[side].nullable && !tables[side].primaryKey.includes(columns[side].name),
  );
  const result = nullable.source === nullable.target ? 'SUCCESS' : nullable.target ? 'WARNING' : 'FAILURE';
  const detail =
    result === 'SUCCESS' ? null : `Only the ${nullable.target ? 'target' : 'source'} allows NULL.`;
  return [
    { criterion: 'IS_NULLABLE', ...bothSides((side) => (nullable[side] ? 'YES' : 'NO')), result, detail },
  ];
}

/** `detail` is what it says when they differ. */
export function checkRowCount(rows: Both<number>, detail: string): Omit<SchemaCheck, 'criterion'> {
  const check = { column: null, ...bothSides((side) => String(rows[side])) };
  return rows.source === rows.target
    ? { ...check, result: 'SUCCESS', detail: null }
    : { ...check, result: 'FAILURE', detail };
}

/** The schema level. `columns` are the selected ones, in the source's order. */
export function checkSchema(
  object: WorkflowObject,
  tables: Both<TableShape>,
  columns: readonly MappedColumn[],
  rows: Both<number>,
  acrossEngines: boolean,
): SchemaCheck[] {
  const sourceNames = tables.source.columns.map(({ name }) => name);
  const place = (side: Side, name: string): number =>
    tables[side].columns.findIndex((column) => column.name === name) + 1;
  const targetOrder = columns
    .flatMap(({ source, target }) => (source && target ? [place('target', target.name)] : []))
    .sort((a, b) => a - b);
  let paired = 0;

  function checkColumn({ source, target }: MappedColumn): TypeCheck[] {
    const names = {
      criterion: 'COLUMN_NAME',
      source: source?.name ?? null,
      target: target?.name ?? null,
    } as const;
    if (!target) return [{ ...names, result: 'FAILURE', detail: 'The target has no such column.' }];
    if (!source) return [{ ...names, result: 'WARNING', detail: 'Only the target has this column.' }];
    const pair = { source, target };
    // Order is judged among the paired columns, so that one added column does not displace all that follow.
    const inOrder = targetOrder[paired++] === place('target', target.name);
    return [
      { ...names, result: 'SUCCESS', detail: null },
      {
        criterion: 'ORDINAL_POSITION',
        ...bothSides((side) => String(place(side, pair[side].name))),
        result: inOrder ? 'SUCCESS' : 'WARNING',
        detail: inOrder ? null : 'The columns are in another order.',
      },
      ...checkType(object, pair, sourceNames, acrossEngines),
      ...checkNullable(tables, pair),
    ];
  }

  const labels = bothSides((side) => tables[side].label);
  return [
    { column: null, criterion: 'TABLE_NAME', ...labels, result: 'SUCCESS', detail: null },
    { criterion: 'ROW_COUNT', ...checkRowCount(rows, 'The row counts differ.') },
    ...columns.flatMap((column) => checkColumn(column).map((check) => ({ column: column.name, ...check }))),
  ];
}
