import { parseUrl } from '@/lib/connectors/url';
import { repairOptionsSchema } from '@/lib/core/reconcile/request';
import { optionsSchema } from '@/lib/core/run/options';
import { compareTables } from '@/lib/engine/compare/compare-tables';
import { LocalLedger } from '@/lib/engine/compare/local-ledger';
import { reconcile } from '@/lib/engine/repair/reconcile';
import { createDatabase, type Engine, type TestDatabase } from './databases';

/** Two databases, compared and repaired by the engine alone, with no store. */
export class Pair {
  constructor(
    readonly source: TestDatabase,
    readonly target: TestDatabase,
    readonly defaults = {},
  ) {}

  job(request = {}) {
    const { options, zones = {}, restrictions, table = 'items', ...rest } = { ...this.defaults, ...request };
    const blank = {
      sourceTable: table,
      targetTable: table,
      key: [],
      columnMapping: {},
      filter: null,
      fieldFunctions: {},
      columns: null,
      queryOptions: {},
    };
    const end = (side) => ({ endpoint: parseUrl(this[side].url), timeZone: zones[side] ?? 'UTC' });
    const spec = {
      ...blank,
      ...rest,
      options: optionsSchema.parse({ ...this.defaults.options, ...options }),
    };
    return { spec, restrictions, ends: { source: end('source'), target: end('target') } };
  }

  async compare(request = {}, { signal = new AbortController().signal, onLedger = (_) => {} } = {}) {
    const job = this.job(request);
    const ledger = new LocalLedger(job.spec.options);
    onLedger(ledger);
    try {
      const outcome = await compareTables(job, ledger, signal);
      const differences = [...ledger.differences()];
      return {
        ...outcome,
        job,
        differences,
        /** Each difference in a line, such as `ROW_MISMATCH 7 name,amount`. */
        brief: differences.map(({ type, key, columnDiffs }) =>
          [
            type,
            key.map(([, value]) => value.value ?? 'NULL').join('/'),
            columnDiffs.map(({ column }) => column).join(),
          ]
            .filter(Boolean)
            .join(' '),
        ),
        notice: (code, column?) =>
          outcome.notices.find((notice) => notice.code === code && (!column || notice.column === column))
            ?.detail,
      };
    } finally {
      ledger.close();
    }
  }

  async reconcile(run, options = {}, { beforeWrite = async () => {} } = {}) {
    const results = [];
    const items = run.differences.map(({ type, locator }, index) => ({ id: String(index), type, locator }));
    const repair = {
      ...run.job,
      layout: run.layout,
      options: repairOptionsSchema.parse(options),
      items,
      sourceOnly: items,
      capped: run.errorCode !== null,
    };
    const { notices, sql } = await reconcile(repair, {
      willWrite: beforeWrite,
      settle: async (settled) => void results.push(...settled),
    });
    const count = (kind) => results.filter(({ result }) => result === kind).length;
    const skipped = results.filter(({ result }) => result === 'skipped').map(({ reason }) => reason);
    return {
      inserted: count('insert'),
      updated: count('update'),
      deleted: count('delete'),
      resolved: count('resolved'),
      skipped,
      notices,
      sql,
      results,
    };
  }

  /** Reconciles everything, and returns what was skipped and what a new run still finds. */
  async mend(request = {}, options = {}) {
    const { skipped } = await this.reconcile(await this.compare(request), options);
    return { skipped, left: (await this.compare(request)).brief };
  }
}

export const MENDED = { skipped: [], left: [] };

export async function pairOf(
  source: string[],
  target: string[],
  [from, to]: Engine[] = ['mysql', 'postgresql'],
  defaults = {},
) {
  return new Pair(
    ...(await Promise.all([createDatabase(from, source), createDatabase(to, target)])),
    defaults,
  );
}
