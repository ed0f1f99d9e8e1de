/** Tells a connection that has stalled from one whose query is merely slow: both send nothing. */
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { messageOf, RowproofError } from '../../core/errors';
import { variableDefaults } from '../../core/variables';
import { countOf } from '../../core/wording';
import { codeOf, CONNECT_TIMEOUT_MS } from './network';

const MOST_SECONDS = 86_400;
/** An answer that the server had just finished has this long to arrive. */
const GRACE_MS = 3000;
/** How long a second connection waits for each answer. */
export const ANSWER_MS = 3000;

export function stallSeconds(): number {
  const given = process.env.ROWPROOF_STALL_SECONDS || variableDefaults.ROWPROOF_STALL_SECONDS;
  if (Number(given) > 0) return Math.min(Number(given), MOST_SECONDS);
  throw new RowproofError(
    'UNAVAILABLE',
    `ROWPROOF_STALL_SECONDS must be a number of seconds above 0, not "${given}".`,
  );
}

/** What a second connection learns of the query. `working` also stands for "the server would not say". */
type Sign = 'working' | 'idle' | 'unreachable';

/** A full or draining server or proxy turns new clients away, and still serves those that it has. */
function signOfFailure(error: unknown): Sign {
  const isUnanswered =
    /^(?:ETIMEDOUT|EHOSTUNREACH|ENETUNREACH)$/.test(codeOf(error)) || messageOf(error) === 'timeout expired';
  return isUnanswered ? 'unreachable' : 'working';
}

const CAUSES = {
  idle: 'the server is not working on the query',
  unreachable: 'the server does not answer a new connection either',
};

export interface Watched {
  label: string;
  socket: Duplex;
  /** False once the whole answer is in, however long its reader then takes. */
  isWaiting(): boolean;
  /** Asks on a second connection, and rejects if that cannot be made. */
  isIdle(): Promise<boolean>;
  onStall(error: RowproofError): void;
}

/** Each time that an awaited answer has been silent for `stallSeconds`, asks the server whether it is still at work. */
export function watchForStall(watched: Watched): void {
  const socket = watched.socket as Socket;
  const seconds = stallSeconds();
  // A socket that its reader has paused is silent by our own doing.
  const isSilent = (since: number): boolean =>
    socket.bytesRead + socket.bytesWritten === since && watched.isWaiting() && !socket.isPaused();

  async function check(): Promise<void> {
    const since = socket.bytesRead + socket.bytesWritten;
    if (!isSilent(since)) return;
    const asked = watched.isIdle().then((idle) => (idle ? 'idle' : 'working'), signOfFailure);
    const sign = await Promise.race([asked, pause(2 * CONNECT_TIMEOUT_MS, 'unreachable' as const)]);
    if (sign === 'working' || !isSilent(since)) return;
    await pause(GRACE_MS, undefined);
    if (!isSilent(since)) return;
    const message = `${watched.label}: the connection stalled. It sent nothing for ${countOf(seconds, 'second')} (ROWPROOF_STALL_SECONDS), and ${CAUSES[sign]}. Check the network, and any proxy on the way.`;
    watched.onStall(new RowproofError('CONNECTION_FAILED', message));
  }

  const arm = (): void => void socket.setTimeout(seconds * 1000);
  let checking: Promise<void> | undefined;
  socket.on('timeout', () => {
    checking ??= check().finally(() => {
      checking = undefined;
      arm();
    });
  });
  arm();
}

function pause<T>(milliseconds: number, value: T): Promise<T> {
  return setTimeout(milliseconds, value, { ref: false });
}
