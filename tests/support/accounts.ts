import { randomBytes } from 'node:crypto';
import type { TestDatabase } from './databases';

export const WRITE = 'SELECT, INSERT, UPDATE, DELETE';

const created: (() => Promise<void>)[] = [];

/** The database as a new account reaches it. Each grant is what stands between GRANT and TO. */
export async function accountOn(database: TestDatabase, ...grants: string[]) {
  const user = `u_${randomBytes(6).toString('hex')}`;
  const isPostgres = database.engine === 'postgresql';
  await database.run(`CREATE USER ${user} ${isPostgres ? 'PASSWORD' : 'IDENTIFIED BY'} 'a-password'`);
  created.push(() =>
    database.run(...(isPostgres ? [`DROP OWNED BY ${user} CASCADE`] : []), `DROP USER ${user}`),
  );
  await database.run(...grants.map((grant) => `GRANT ${grant} TO ${user}`));
  const url = Object.assign(new URL(database.url), { username: user, password: 'a-password' });
  return { ...database, user, url: String(url) };
}

/** An account that may write every table of the database, and nothing more. */
export function ordinaryAccountOn(database: TestDatabase) {
  const all = database.engine === 'postgresql' ? 'ALL TABLES IN SCHEMA public' : `${database.name}.*`;
  return accountOn(database, `${WRITE} ON ${all}`);
}

/** Before the databases are dropped. */
export async function dropAccounts() {
  for (const drop of created.splice(0)) await drop();
}
