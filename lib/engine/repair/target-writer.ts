import type { Change, Session } from '../../connectors/connector';
import { RowError } from '../../connectors/row-error';
import { at } from '../../core/at';
import { encodeAs, joinKeyParts } from '../../core/compare/key-parts';
import type { TableRead } from '../../core/plan/plan';
import type { Fix } from '../../core/reconcile/decide-fix';
import { plainUnit, type Step, type Unit } from '../../core/reconcile/untangle';
import { type Reference, sameTable } from '../../core/table';
import { isNull, NULL, type Row, sameRow } from '../../core/values/value';
import { UTC } from '../../core/values/zone';

export type WriteResult<F> =
  /** `after` is the row as the target now holds it. */
  | { fix: F; landed: true; after: Row | undefined }
  /** `retry` says that it may land once other rows have changed, or after a fresh read. */
  | { fix: F; landed: false; reason: string; retry: boolean };

export interface WriterSetup<F> {
  session: Session;
  /** Every column of the table, keyed by the key's own columns. It holds none of the user's SQL. */
  read: TableRead;
  /** References whose rows a delete must not take with it. */
  guardedReferences: Reference[];
  /** Why the row that a write left is not the row that it should have left. */
  fault(fix: F, after: Row): string | undefined;
}

/** Rolls a transaction back, naming the fixes to leave out of the next try. */
class Rejected<F> extends Error {
  constructor(readonly results: WriteResult<F>[]) {
    super('Some fixes were rejected');
  }
}

/** Below this, halving a failed batch costs more transactions than trying each row. */
const FEW = 6;

/** Writes fixes in guarded transactions: each row must be as it was just read, and must end up as intended. */
export class TargetWriter<F extends Fix> {
  constructor(private readonly setup: WriterSetup<F>) {}

  /**
   * Tries all units in one transaction, and narrows down to the ones that fail.
   * With `inOrder`, no two units share a statement, since a statement's rows have no order.
   */
  async *write(units: Unit<F>[], inOrder: boolean): AsyncGenerator<WriteResult<F>[]> {
    if (units.length === 0) return;
    let landed: WriteResult<F>[];
    try {
      landed = await this.setup.session.transaction(() => this.attempt(units, inOrder));
    } catch (error) {
      if (error instanceof Rejected) {
        const rejected = new Map((error as Rejected<F>).results.map((result) => [result.fix, result]));
        const causeOf = (unit: Unit<F>): WriteResult<F> | undefined =>
          unit.map(({ fix }) => rejected.get(fix)).find(Boolean);
        yield units.flatMap((unit) =>
          fixesOf([unit]).flatMap((fix) =>
            [causeOf(unit)].filter((cause) => cause !== undefined).map((cause) => ({ ...cause, fix })),
          ),
        );
        return yield* this.write(
          units.filter((unit) => !causeOf(unit)),
          inOrder,
        );
      }
      if (!(error instanceof RowError)) throw error;
      if (units.length === 1)
        return yield fixesOf(units).map((fix) => ({
          fix,
          landed: false,
          reason: error.message,
          retry: error.fault === 'constraint',
        }));
      const size = units.length <= FEW ? 1 : Math.ceil(units.length / 2);
      for (let start = 0; start < units.length; start += size)
        yield* this.write(units.slice(start, start + size), inOrder);
      return;
    }
    yield landed;
  }

  /** The deletes among these fixes that would take other rows with them. */
  async cascading(fixes: readonly F[]): Promise<Extract<WriteResult<F>, { landed: false }>[]> {
    const { session, read, guardedReferences: references } = this.setup;
    const deletes = fixes.filter(({ kind }) => kind === 'delete');
    const blocked = new Map<string, Reference>();
    for (const reference of deletes.length > 0 ? references : []) {
      for (const key of await session.referredKeys(
        read,
        deletes.map((fix) => this.keyBefore(fix)),
        reference,
      ))
        blocked.set(identify(key), reference);
    }
    return deletes.flatMap((fix) => {
      const from = blocked.get(identify(this.keyBefore(fix)))?.from;
      if (!from) return [];
      const reason = `Deleting this row would cascade to rows of "${from.name}". It is deleted only with allowCascade.`;
      return [{ fix, landed: false as const, reason, retry: sameTable(from, read.table) }];
    });
  }

  /** The SQL that would write a fix on its own. */
  render(fix: F): string[] {
    return this.setup.session.render(
      this.setup.read,
      plainUnit(fix).map((step) => this.changeOf(step)),
    );
  }

  private changeOf({ fix, kind, values, late }: Step<F>): Change {
    if (kind === 'insert') return { kind, values };
    const key = late ? this.keyAfter(fix) : this.keyBefore(fix);
    return kind === 'delete' ? { kind, key } : { kind, key, values };
  }

  private async attempt(units: Unit<F>[], inOrder: boolean): Promise<WriteResult<F>[]> {
    const { session, read } = this.setup;
    const fixes = fixesOf(units);
    const reject = (results: WriteResult<F>[]): void => {
      if (results.length > 0) throw new Rejected(results);
    };

    const locked = await this.readRows(
      fixes.map((fix) => (fix.before ? this.keyBefore(fix) : this.keyAfter(fix))),
      'lock',
    );
    reject(
      fixes.flatMap((fix, index) => {
        const [row, twin] = at(locked, index);
        const unchanged = fix.before ? row !== undefined && !twin && sameRow(row, fix.before) : !row;
        return unchanged
          ? []
          : [
              {
                fix,
                landed: false,
                reason: 'The target row changed while it was being reconciled.',
                retry: true,
              },
            ];
      }),
    );

    for (const steps of inOrder ? units.flatMap(runsOfKind) : runsOfKind(units.flat())) {
      reject(await this.cascading(steps.filter(({ kind }) => kind === 'delete').map(({ fix }) => fix)));
      await session.apply(
        read,
        steps.map((step) => this.changeOf(step)),
      );
    }

    const written = await this.readRows(fixes.map((fix) => this.keyAfter(fix)));
    const results = fixes.map((fix, index): WriteResult<F> => {
      const [after] = at(written, index);
      const missing = 'The target did not store the row under its key';
      const fault =
        fix.kind === 'delete'
          ? after && 'The target kept the row'
          : after
            ? this.setup.fault(fix, after)
            : missing;
      return fault
        ? { fix, landed: false, reason: `${fault}, so the write was rolled back.`, retry: false }
        : { fix, landed: true, after };
    });
    reject(results.filter(({ landed }) => !landed));
    return results;
  }

  /** The rows under each key, exactly. */
  private async readRows(keys: Row[], lock?: 'lock'): Promise<Row[][]> {
    const { session, read } = this.setup;
    const rows = new Map(keys.map((key): [string, Row[]] => [identify(key), []]));
    for await (const { row } of session.lookup(read, keys, lock))
      rows.get(identify(read.key.map((index) => at(row, index))))?.push(row);
    return keys.map((key) => rows.get(identify(key)) ?? []);
  }

  private keyBefore({ before }: F): Row {
    return this.setup.read.key.map((index) => before?.[index] ?? NULL);
  }

  private keyAfter({ before, values }: F): Row {
    const { key, fields } = this.setup.read;
    return key.map(
      (index) => values.find(([column]) => column === fields[index]?.column)?.[1] ?? before?.[index] ?? NULL,
    );
  }
}

function fixesOf<F extends Fix>(units: Unit<F>[]): F[] {
  return [...new Set(units.flat().map(({ fix }) => fix))];
}

/** Consecutive steps of one kind, in which no fix comes twice. */
function runsOfKind<F extends Fix>(steps: Step<F>[]): Step<F>[][] {
  const runs: Step<F>[][] = [];
  let seen = new Set<F>();
  for (const step of steps) {
    if (runs.at(-1)?.[0]?.kind !== step.kind || seen.has(step.fix)) {
      runs.push([]);
      seen = new Set();
    }
    runs.at(-1)?.push(step);
    seen.add(step.fix);
  }
  return runs;
}

const FAMILIES = { Uuid: 'uuid', Time: 'clock', Interval: 'interval', Network: 'network' } as const;

/** Text that two spellings of one target key share. */
function identify(key: Row): string {
  return joinKeyParts(
    key.map((value) =>
      isNull(value) ? '' : encodeAs(FAMILIES[value.type as keyof typeof FAMILIES] ?? 'any', value, UTC),
    ),
  );
}
