/** A dry run. It follows the foreign keys among the tables as the real run will, and tries no other constraint. */
import { at } from '../../core/at';
import { isRowproofError, orRefusal } from '../../core/errors';
import { entryOf } from '../../core/group-by';
import type { FixKind } from '../../core/reconcile/decide-fix';
import { IdMap } from '../../core/reconcile/id-map';
import { type Link, linksOf, moveOf, restricting } from '../../core/reconcile/links';
import { plainUnit, signatureOf } from '../../core/reconcile/untangle';
import type { Reference } from '../../core/table';
import type { Row } from '../../core/values/value';
import { batchesOf } from '../batches';
import { Cascades, type Hazard, reasonFor, setsOff } from './cascades';
import { changeOf, identify, keyBefore } from './fix-keys';
import { hashOf, HashSet } from './hash-set';
import { dangling, lacksParent } from './hold-back';
import { type Item, type ItemFix, type ItemResult, type Journal, skipItem } from './journal';
import type { PreparedRepair } from './prepare-repair';
import { Spool } from './spool';

const MOST_STATEMENTS = 1000;
const MOST_CHARACTERS = 200_000;
/** How often skips are passed on from row to row. A chain in key order takes one or two rounds. */
const MOST_ROUNDS = 20;

export interface Previewed extends Omit<PreparedRepair, 'decide'> {
  decide(items: Item[]): Promise<ItemFix[]>;
  journal: Journal;
  /** Receives the first statements that would be run. */
  sql: string[];
}

/** A fix that nothing outside the repair stops. */
interface Planned {
  id: string;
  kind: FixKind;
  sql: string[];
  /** What it does for other rows. */
  gives: number[];
  /** By their place, the table's `watches` that it would set off if a row still referred to `key`. */
  meets: number[];
  key?: Row;
  /** By link, the parents that it comes to refer to. */
  points: [number, Row][];
}

/** A fix that lands only if another does. */
interface Need extends Pick<Planned, 'id' | 'gives'> {
  table: number;
  need: number;
  reason: string;
}

const leaving = ({ id }: Link, childKey: Row): number => hashOf(`leaves ${id} ${identify(childKey)}`);
const arriving = ({ id }: Link, values: Row): number => hashOf(`has ${id} ${signatureOf(values) ?? ''}`);

class Forecast {
  readonly planned = new Spool<Planned>();
  readonly skipped = new IdMap<{ reason: string }>();
  /** Hazards from rows that the repair itself may take away. */
  private readonly watches: { hazard: Reference; link: Link; isAllowed: boolean }[] = [];
  private readonly unlinked: Hazard[];

  constructor(
    readonly table: Previewed,
    readonly links: Link[],
  ) {
    const { read, reach, forbidden } = table;
    this.unlinked = forbidden.filter((hazard) => !('from' in hazard));
    for (const reference of reach.references.filter(({ unchecked }) => !unchecked)) {
      const link = links.find((one) => one.reference === reference);
      for (const hazard of [reference, restricting(reference)]) {
        const isAllowed = hazard === reference && !forbidden.includes(reference);
        if (link) this.watches.push({ hazard, link, isAllowed });
        else if (!isAllowed && (hazard === reference || !read.table.isView)) this.unlinked.push(hazard);
      }
    }
  }

  /** Decides each item, and settles those that no other fix could help. */
  async plan(): Promise<void> {
    const { reader, read, items, weightOf, allowed, journal } = this.table;
    let [statements, characters] = [0, 0];
    for await (const batch of batchesOf(items, weightOf)) {
      const fixes = await this.table.decide(batch);
      await allowed.warn(
        fixes,
        this.watches.map(({ hazard }) => hazard),
      );
      const refused = await new Cascades(reader, read, this.unlinked).refuse(fixes.flatMap(plainUnit));
      const skipped: ItemResult[] = [];
      for (const fix of fixes) {
        const sql = orRefusal(() =>
          reader.writer.render(
            read,
            plainUnit(fix).map((step) => changeOf(read, step)),
          ),
        );
        const reason = refused.get(fix)?.reason;
        if (reason !== undefined) skipped.push(skipItem(fix.item, reason));
        else if (isRowproofError(sql)) skipped.push(skipItem(fix.item, sql.message));
        else {
          const shown = sql.filter(
            ({ length }) => (characters += length) < MOST_CHARACTERS && statements++ < MOST_STATEMENTS,
          );
          this.planned.push({ id: fix.item.id, kind: fix.kind, sql: shown, ...this.tiesOf(fix) });
        }
      }
      await journal.settle(skipped);
    }
  }

  /** What each fix needs of others: that the rows which refer to it leave, and that the parents which it lacks arrive. */
  async *needs(given: HashSet): AsyncGenerator<Omit<Need, 'table'>> {
    const { reader, read, allowed } = this.table;
    for await (const batch of batchesOf(this.planned.read(), () => 0)) {
      for (const [place, { hazard, link, isAllowed }] of this.watches.entries()) {
        const met = new Map(
          batch.flatMap((one) => (one.key && one.meets.includes(place) ? [[identify(one.key), one]] : [])),
        );
        const keys = [...met.values()].map(({ key = [] }) => key);
        for await (const some of (keys.length > 0 &&
          reader.writer.referrers?.(read, keys, hazard, link.child)) ||
          []) {
          for (const { key, childKey } of some) {
            const [one, need] = [met.get(identify(key)), leaving(link, childKey)];
            if (!one) continue;
            if (!isAllowed) yield { id: one.id, gives: one.gives, need, reason: reasonFor(one.kind, hazard) };
            if (given.has(need)) continue;
            if (isAllowed) allowed.note(one.id, one.kind, hazard);
            met.delete(identify(key));
          }
        }
      }
      for (const link of this.links.filter(({ child }) => child === read)) {
        const pointing = new Map(
          batch.flatMap((one) => one.points.flatMap(([id, to]) => (id === link.id ? [[to, one]] : []))),
        );
        const absent = new Set(await dangling(reader, link, [...pointing.keys()]));
        for (const [to, { id, gives }] of pointing)
          if (absent.has(to)) yield { id, gives, need: arriving(link, to), reason: lacksParent(link) };
      }
    }
  }

  async settle(): Promise<void> {
    for await (const batch of batchesOf(this.planned.drain(), () => 0)) {
      const results = batch.map(({ id, kind, sql }): ItemResult => {
        const skipped = this.skipped.get(id);
        if (!skipped) this.table.sql.push(...sql);
        return skipped ? skipItem({ id }, skipped.reason) : { id, result: kind };
      });
      await this.table.journal.settle(results);
    }
  }

  private tiesOf(fix: ItemFix): Pick<Planned, 'gives' | 'meets' | 'key' | 'points'> {
    const { read } = this.table;
    const [gives, points]: [number[], Planned['points']] = [[], []];
    for (const link of this.links) {
      const asChild = link.child === read ? moveOf(read, fix, link.pointer) : {};
      const asParent = link.parent === read ? moveOf(read, fix, link.pointee) : {};
      if (asChild.from) gives.push(leaving(link, keyBefore(read, fix)));
      if (asChild.to) points.push([link.id, asChild.to]);
      if (asParent.to) gives.push(arriving(link, asParent.to));
    }
    const meets = this.watches.flatMap(({ hazard }, place) => (setsOff(fix, hazard) ? [place] : []));
    return { gives, points, meets, key: meets.length > 0 ? keyBefore(read, fix) : undefined };
  }
}

/** Every fix is taken to land, until one that it needs is found not to. So rows that need each other land. */
export async function preview(tables: Previewed[], links: readonly Link[]): Promise<void> {
  const forecasts: Forecast[] = [];
  const needs = new Spool<Need>();
  try {
    for (const table of tables) {
      const forecast = new Forecast(table, linksOf(table.read, links));
      forecasts.push(forecast);
      await forecast.plan();
      if (forecast.links.length === 0) await forecasts.pop()?.settle();
    }
    const given = new HashSet(function* () {
      for (const { planned } of forecasts)
        for (const some of planned.read()) yield some.flatMap(({ gives }) => gives);
    });
    for (const [table, forecast] of forecasts.entries())
      for await (const need of forecast.needs(given)) needs.push({ ...need, table });

    const reasons = new Map<string, { reason: string }>();
    for (let [round, skips] = [0, true]; skips && round < MOST_ROUNDS; round++) {
      skips = false;
      for (const some of needs.read(round % 2 === 0 ? undefined : 'backwards')) {
        for (const { table, id, gives, need, reason } of some) {
          const { skipped } = at(forecasts, table);
          if (given.has(need) || skipped.get(id)) continue;
          skipped.set(
            id,
            entryOf(reasons, reason, () => ({ reason })),
          );
          for (const one of gives) given.delete(one);
          skips = true;
        }
      }
    }
    for (const forecast of forecasts) await forecast.settle();
  } finally {
    for (const spool of [needs, ...forecasts.map(({ planned }) => planned)]) spool.close();
  }
}
