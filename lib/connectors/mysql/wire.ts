/** The one file that leans on the internals of `mysql2`: it borrows the connection's socket, and steps into its handshake. */
import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import type { Connection as CoreConnection } from 'mysql2';
import type { Connection } from 'mysql2/promise';
import { NULL_CELL } from '../../core/values/batch';
import type { Heading } from '../shared/link';
import { CellList, type ResultParser } from '../shared/socket-rows';

/** Query attributes would change the request's layout, and local files would let a server read ours. */
export const CLIENT_FLAGS = ['-CLIENT_QUERY_ATTRIBUTES', '-LOCAL_FILES'];

export function socketOf(connection: Connection): Duplex {
  return (connection as unknown as { connection: { stream: Duplex } }).connection.stream;
}

interface Handshake {
  stream: TLSSocket;
  /** Its callback sends the password, unless it is given an error. */
  startTLS: (onSecure: (error?: Error) => void) => void;
}

export function vetBeforeSignIn(
  connection: CoreConnection,
  vet: (socket: TLSSocket) => Error | undefined,
): void {
  const handshake = connection as unknown as Handshake;
  const start = handshake.startTLS.bind(handshake);
  handshake.startTLS = (onSecure) =>
    start((error) => {
      const refusal = error ? undefined : vet(handshake.stream);
      // The driver writes its own code over that of the error which it is given.
      onSecure(refusal ? new Error(refusal.message) : error);
    });
}

/** The last part of an answer's session changes: its kind, two lengths, and a letter or an underscore for each flag. */
// eslint-disable-next-line no-control-regex -- these are bytes of the protocol
const TRANSACTION_STATE = /\x05\x09\x08([A-Za-z_]{8})/;

/** The state of the transaction as the server reports it during `work`, which the driver would drop. */
export async function overhearState(
  connection: Connection,
  work: () => Promise<unknown>,
): Promise<string | undefined> {
  let heard = '';
  const listen = (bytes: Buffer): void => void (heard += bytes.toString('latin1'));
  const socket = socketOf(connection).prependListener('data', listen);
  await work().finally(() => socket.off('data', listen));
  return TRANSACTION_STATE.exec(heard)?.[1];
}

/** A payload of this size goes on in the next packet. */
const FULL_PACKET = 0xffffff;
const COM_QUERY = '\x03';
const NULL_MARK = 0xfb;
const END_MARK = 0xfe;
const ERROR_MARK = 0xff;
const LONGEST_COLUMN_COUNT = 9;
const BINARY_CHARSET = 63;
/** BIT, and the strings, blobs and geometry. Numbers and dates have the binary character set too, but come as text. */
const BYTE_TYPES = [15, 16, 249, 250, 251, 252, 253, 254, 255];

export function queryRequest(sql: string): Buffer {
  const payload = Buffer.from(COM_QUERY + sql);
  const packets: Buffer[] = [];
  for (let start = 0, sequence = 0; start <= payload.length; start += FULL_PACKET, sequence++) {
    const part = payload.subarray(start, start + FULL_PACKET);
    const head = Buffer.alloc(4, sequence);
    head.writeUIntLE(part.length, 0, 3);
    packets.push(head, part);
  }
  return Buffer.concat(packets);
}

export class RowParser implements ResultParser {
  done = false;
  error?: Error;
  warnings = 0;
  /** An end mark follows the column definitions, and another the rows. */
  private inRows = false;

  constructor(
    private readonly toError: (errno: number, sqlState: string, message: string) => Error,
    private readonly headings?: Heading[],
  ) {}

  parse(bytes: Buffer, cells: CellList): { taken: number; needed: number } {
    let position = 0;
    while (!this.done && position + 4 <= bytes.length) {
      const start = position + 4;
      let length =
        (bytes[position] as number) |
        ((bytes[position + 1] as number) << 8) |
        ((bytes[position + 2] as number) << 16);
      let next = start + length;
      if (length === FULL_PACKET) {
        next = endOfPackets(bytes, position);
        if (next <= bytes.length) length = joinPackets(bytes, position, next);
      }
      if (next > bytes.length) return { taken: position, needed: next - position };

      const first = bytes[start];
      if (first === ERROR_MARK) {
        this.error = this.toError(
          bytes.readUInt16LE(start + 1),
          bytes.toString('latin1', start + 4, start + 9),
          bytes.toString('utf8', start + 9, next),
        );
        this.done = true;
      } else if (first === END_MARK && length < 9) {
        this.done = this.inRows;
        this.warnings = bytes.readUInt16LE(start + 1);
        this.inRows = true;
      } else if (this.inRows) {
        readRow(bytes, start, start + length, cells);
      } else if (this.headings && length > LONGEST_COLUMN_COUNT) {
        this.headings.push(readHeading(bytes, start, start + length));
      }
      position = next;
    }
    return { taken: position, needed: 4 };
  }
}

function readRow(bytes: Buffer, start: number, end: number, cells: CellList): void {
  for (let cell = start; cell < end;) {
    let length = bytes[cell++] as number;
    if (length === NULL_MARK) {
      cells.add(NULL_CELL, NULL_CELL);
      continue;
    }
    if (length > NULL_MARK) {
      const width = length === 0xfc ? 2 : length === 0xfd ? 3 : 8;
      length = bytes.readUIntLE(cell, Math.min(width, 6));
      cell += width;
    }
    cells.add(cell, (cell += length));
  }
}

/** A definition is seven length-prefixed parts, or on MariaDB eight: the fifth is the name, and the last holds the type. */
function readHeading(bytes: Buffer, start: number, end: number): Heading {
  const parts = new CellList();
  readRow(bytes, start, end, parts);
  const offsets = parts.take();
  const fixed = offsets.at(-2) as number;
  const raw = bytes.readUInt16LE(fixed) === BINARY_CHARSET && BYTE_TYPES.includes(bytes[fixed + 6] as number);
  return { name: bytes.toString('utf8', offsets[8], offsets[9]), form: raw ? 'bytes' : 'text' };
}

/** Where a payload of several packets ends, or a place past the buffer when more must arrive first. */
function endOfPackets(bytes: Buffer, from: number): number {
  for (let position = from; ; position += 4 + FULL_PACKET) {
    if (position + 4 > bytes.length) return position + 4;
    const length = bytes.readUIntLE(position, 3);
    if (length < FULL_PACKET) return position + 4 + length;
  }
}

/** Moves the later packets' payloads over their headers, and returns the length of the whole. */
function joinPackets(bytes: Buffer, from: number, end: number): number {
  let length = FULL_PACKET;
  for (let position = from + 4 + FULL_PACKET; position < end; position += 4 + FULL_PACKET) {
    length += bytes.copy(bytes, from + 4 + length, position + 4, Math.min(end, position + 4 + FULL_PACKET));
  }
  return length;
}
