/**
 * The driver cannot interrupt a statement, and one that a user wrote may never end.
 * So such statements run in a process of their own, which closing the session kills.
 */
import { type ChildProcess, spawn } from 'node:child_process';
import type { QueryResult } from '../../core/apps/views';
import { RowproofError } from '../../core/errors';
import type { QueryLimits } from '../connector';
import { LOCK_WAIT_SECONDS, lostConnection } from '../shared/network';
import { AMOUNT_PATTERN } from '../shared/rules/dialect';

/** SQLite has no exact decimal, so amounts are counted in units of 1e-60, which is finer than any of them. */
const EXACT_SUMMARIES = String.raw`
function withSummaries(database) {
  const amount = (cell) => /${AMOUNT_PATTERN}/.exec(String(cell).trim())?.[0] ?? null;
  database.function('rowproof_amount', { safeIntegers: true, deterministic: true }, amount);
  const add = (a, b) => a + b;
  const joins = { sum: add, avg: add, min: (a, b) => (a < b ? a : b), max: (a, b) => (a > b ? a : b) };
  for (const [name, join] of Object.entries(joins)) {
    database.aggregate('rowproof_' + name, {
      step(so, text) {
        if (text === null) return so;
        const [, whole, fraction = '', power = 0] = /^([^.e]*)(?:\.(\d*))?(?:e(.+))?$/i.exec(text);
        const units = BigInt(whole + fraction + '0'.repeat(60 + Number(power) - fraction.length));
        return so ? { units: join(so.units, units), count: so.count + 1n } : { units, count: 1n };
      },
      result: (so) => so && (name === 'avg' ? so.units / so.count : so.units) + 'e-60',
    });
  }
  return database;
}`;

/** Text, so that no bundler touches it. Its second thread ends the process if the parent dies mid-statement. */
const PROGRAM = String.raw`${EXACT_SUMMARIES}
const [entry, path] = process.argv.slice(1);
const Driver = require('node:module').createRequire(require('node:fs').realpathSync(entry))('better-sqlite3');
const watch = "setInterval(() => process.ppid === " + process.ppid + " || process.kill(process.pid, 'SIGKILL'), 1000)";
new (require('node:worker_threads').Worker)(watch, { eval: true }).unref();
const print = (cell) => (cell === null ? null : Buffer.isBuffer(cell) ? '\\x' + cell.toString('hex') : String(cell));
let database;
function query({ sql, limits }) {
  database ??= withSummaries(new Driver(path, { readonly: true, fileMustExist: true, timeout: ${LOCK_WAIT_SECONDS * 1000} }));
  const statement = database.prepare(sql);
  if (!statement.readonly || !statement.reader) throw new Error('only reading is allowed');
  const result = { columns: statement.columns().map(({ name }) => name), rows: [], truncated: false };
  let bytes = 0;
  for (const cells of statement.raw().safeIntegers().iterate()) {
    const row = cells.map(print);
    for (const cell of row) bytes += (cell?.length ?? 0) + 1;
    result.truncated = result.rows.length === limits.rows || bytes > limits.bytes;
    if (result.truncated) break;
    result.rows.push(row);
  }
  return result;
}
process.on('message', (request) => {
  try {
    process.send({ result: query(request) });
  } catch (error) {
    process.send({ error: error.message });
  }
});`;

type Answer = { result: QueryResult } | { error: string };

export interface QueryProcess {
  query(sql: string, limits: QueryLimits): Promise<QueryResult>;
  end(): void;
}

/** The process starts with the first query. */
export function queryProcess(path: string, label: string): QueryProcess {
  let child: ChildProcess | undefined;
  let ended = false;
  let waiting: { resolve(result: QueryResult): void; reject(error: Error): void } | undefined;

  function start(): ChildProcess {
    const lost = (): void => {
      ended = true;
      waiting?.reject(lostConnection(label));
    };
    // The driver is found from the running program, wherever this module was bundled to.
    const entry = process.argv[1] ?? 'package.json';
    return spawn(process.execPath, ['-e', PROGRAM, '--', entry, path], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
      .on('message', (answer: Answer) =>
        'result' in answer
          ? waiting?.resolve(answer.result)
          : waiting?.reject(new RowproofError('QUERY_FAILED', `${label}: ${answer.error}`)),
      )
      .on('error', lost)
      .on('exit', lost);
  }

  return {
    query: (sql, limits) =>
      new Promise((resolve, reject) => {
        if (ended) throw lostConnection(label);
        waiting = { resolve, reject };
        (child ??= start()).send({ sql, limits });
      }),
    end() {
      ended = true;
      child?.kill('SIGKILL');
    },
  };
}
