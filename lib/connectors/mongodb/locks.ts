/** Only another session's open transaction holds a document, and only a transaction is told of it at once. */
import { type Document, MongoServerError } from 'mongodb';
import type { TableEntry } from '../../core/table';
import { RowError } from '../row-error';
import type { Link } from './link';

/** How long a write may take before it is suspected of waiting. */
export const WAIT_MS = 1000;

const MAX_TIME_EXPIRED = 50;
const LOCK_TIMEOUT = 24;
const WRITE_CONFLICT = 112;

export function isTimedOut(error: object): boolean {
  return 'code' in error && error.code === MAX_TIME_EXPIRED;
}

/** Runs a write command in a transaction, and aborts that. A server that has no transactions has no such locks. */
export function rehearse(link: Link, command: Document): Promise<void> {
  return link.run(async () => {
    const session = link.db.client.startSession();
    try {
      session.startTransaction();
      const { writeErrors } = await link.db.command(command, { session });
      if (writeErrors) throw new RowError('row', 'A document was refused.');
    } catch (error) {
      if (!(error instanceof MongoServerError)) throw error;
      if (error.code === WRITE_CONFLICT || error.code === LOCK_TIMEOUT)
        throw new RowError('locked', error.message);
    } finally {
      await session.endSession();
    }
  });
}

/** A write that was stopped did not wait for its write concern. One that matches nothing waits for all before it. */
export async function awaitWriteConcern(link: Link, table: TableEntry): Promise<void> {
  const { db, session, writeConcern } = link;
  const updates = [{ q: { _id: { $in: [] } }, u: {} }];
  await link.run(() =>
    db.command({ update: table.name, updates, ...(writeConcern && { writeConcern }) }, { session }),
  );
}
