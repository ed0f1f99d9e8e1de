/** Checks are compared a conjunct at a time, so it does not matter how they are grouped. A type may do a check's work. */
import { bothSides, otherSide, type Side } from '../side';
import type { Column } from '../table';
import {
  argsOf,
  call,
  columnsIn,
  COMPARISONS,
  conjunctsOf,
  type Expression,
  meaningOf,
  surelyDiffer,
} from './expression';
import type { Check } from './inventory';
import { type Pairing, soundest } from './migration';

interface Conjunct {
  check: Check;
  expression: Expression;
  meaning: string;
  columns: string[];
}

/** A comparison with NULL passes a check anyway. */
function withoutNullTest(condition: Expression): Expression {
  const options = argsOf(condition, 'or') ?? [];
  const isNeedless = (option: Expression): boolean => {
    const [tested, value] = argsOf(option, 'is') ?? [];
    const compares = (other: Expression): boolean =>
      other.kind === 'call' &&
      (other.name === 'and'
        ? other.args.every(compares)
        : COMPARISONS.includes(other.name) && other.args.map(meaningOf).includes(meaningOf(tested ?? other)));
    return (
      argsOf(value, 'null') !== undefined && options.every((other) => other === option || compares(other))
    );
  };
  const kept = options.filter((option) => !isNeedless(option));
  return kept.length > 0 ? call('or', ...kept) : condition;
}

function conjunctsIn(pairing: Pairing, side: Side, check: Check): Conjunct[] {
  return conjunctsOf(pairing.read(side, check.sql))
    .flatMap((one) => conjunctsOf(withoutNullTest(one)))
    .map((expression) => {
      const columns = [...new Set(columnsIn(expression).map(({ name }) => name))].sort();
      return { check, expression, meaning: meaningOf(expression), columns };
    });
}

/** Whether a column of this declaration can hold nothing that the condition, which names no other, refuses. */
function isImplied(condition: Expression, { type, nullable }: Column): boolean {
  const [tested, value] = argsOf(argsOf(condition, 'not')?.[0], 'is') ?? [];
  if (tested?.kind === 'column' && argsOf(value, 'null')) return !nullable;
  if (type.holdsAnyCell) return false;
  if (argsOf(condition, 'json_valid')) return type.kind === 'json';
  const [low, high] = argsOf(condition, '<=') ?? [];
  if (low?.kind === 'number' && high?.kind === 'column')
    return Number(low.value) <= Number(type.range?.least);
  if (high?.kind === 'number' && low?.kind === 'column')
    return Number(high.value) >= Number(type.range?.most);
  if (high?.kind === 'number' && argsOf(low, 'length')?.[0]?.kind === 'column')
    return type.kind === 'text' && Number(high.value) >= (type.length ?? Infinity);
  const allowed = (argsOf(condition, 'or') ?? [condition]).flatMap((option) => {
    const sides = argsOf(option, '=') ?? [];
    return sides.some(({ kind }) => kind === 'column')
      ? sides.flatMap((side) => ('value' in side ? side.value : []))
      : [];
  });
  const held =
    type.kind === 'text'
      ? type.labels
      : type.kind === 'boolean' || (type.kind === 'bits' && type.length === 1)
        ? ['0', '1']
        : undefined;
  return held?.every((label) => allowed.includes(label)) ?? false;
}

/** Whether the other side's own column does the work of one side's conjunct. */
function isKeptByType(pairing: Pairing, side: Side, { expression, columns }: Conjunct): boolean {
  const other = otherSide(side);
  const column = pairing.tables[other].columns.find(({ name }) => pairing.nameOf(other, name) === columns[0]);
  return columns.length === 1 && column !== undefined && isImplied(expression, column);
}

/** A source check as the target could declare it. */
export function declareCheck(pairing: Pairing, check: Check): Check | undefined {
  const sql = check.excludes && !pairing.migration.sameEngine ? undefined : pairing.translate(check.sql);
  return sql === undefined ? undefined : { ...check, sql, name: pairing.migration.freeName(check.name) };
}

export function compareChecks(pairing: Pairing): void {
  const { migration, tables } = pairing;
  const all = bothSides((side) => tables[side].checks.flatMap((check) => conjunctsIn(pairing, side, check)));
  const unmatched = (side: Side): Conjunct[] =>
    all[side].filter(
      (one) =>
        !all[otherSide(side)].some(({ meaning }) => meaning === one.meaning) &&
        !isKeptByType(pairing, side, one),
    );
  const [lacking, spare] = [unmatched('source'), new Set(unmatched('target'))];

  for (const check of tables.source.checks) {
    const own = all.source.filter((one) => one.check === check);
    const holders = own.flatMap(
      (want) =>
        soundest(
          all.target.filter(({ meaning }) => meaning === want.meaning),
          (one) => one.check,
        )?.check ?? [],
    );
    for (const have of new Set(holders)) pairing.requireInForce('check', check, have);

    const rivals = new Set<Check>();
    const outcomes = own
      .filter((one) => lacking.includes(one) && !pairing.leavesOut(one.columns))
      .map((want) => {
        const alike = [...spare].filter(({ columns }) => columns.join() === want.columns.join());
        const unclear = migration.sameEngine
          ? undefined
          : alike.find(({ expression }) => !surelyDiffer(expression, want.expression));
        const rival = unclear ?? alike[0];
        if (rival) rivals.add(rival.check);
        if (rival) spare.delete(rival);
        return unclear ? 'unclear' : 'lacking';
      });
    const theirs = [...rivals].map(({ sql }) => sql).join(' and ');
    if (outcomes.length > 0 && check.lapse && !check.lapse.partly) {
      pairing.report(
        'NOTE',
        'CHECK',
        check.name,
        `Only the source declares the check ${check.sql}, and does not enforce it.`,
      );
    } else if (outcomes.includes('lacking')) {
      const declared = declareCheck(pairing, check);
      const detail = `The target lacks the source's check ${check.sql}.${theirs && ` It checks ${theirs}.`}`;
      pairing.report(
        'FAIL',
        'CHECK',
        check.name,
        detail,
        declared && pairing.ddl?.addCheck?.(tables.target, declared),
      );
    } else if (outcomes.length > 0) {
      pairing.report(
        'NOTE',
        'CHECK',
        check.name,
        `The source checks ${check.sql}, and the target ${theirs}. Two engines cannot compare these, so check that they agree.`,
      );
      for (const have of rivals) pairing.requireInForce('check', check, have);
    }
  }
  for (const { name, sql } of new Set([...spare].map(({ check }) => check)))
    pairing.report('NOTE', 'CHECK', name, `Only the target checks ${sql}.`);
}
