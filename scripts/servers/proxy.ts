import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface Proxy {
  /** The same URL, through the proxy. */
  url: string;
  /** Moved so far, in both directions. */
  bytes: number;
  /** Halts the connection on which `text` next passes, just before it. Resolves then, to the function that lets it go on. */
  holdAt(text: string): Promise<() => void>;
  /** Likewise, but lets the request with `text` pass, and halts just before its answer. */
  holdAnswerTo(text: string): Promise<() => void>;
  /** Keeps the connections open and passes nothing more on them, not even their end. */
  stall(which: 'open' | 'open and new'): void;
  /** Drops every connection. New ones work. */
  cut(): void;
  close(): void;
}

/** A loopback link to a database that counts its bytes and, given a rate, is that slow for all connections together. */
export async function startProxy(url: string, bytesPerSecond = Infinity): Promise<Proxy> {
  const { hostname, port } = new URL(url);
  const sockets = new Set<Socket>();
  const stalled = new WeakSet<Socket>();
  let stallsNew = false;
  let hold:
    { text: string; onAnswer?: boolean; only?: Socket; reached: (release: () => void) => void } | undefined;
  let freeAt = 0;

  function relay(from: Socket, to: Socket): void {
    sockets.add(from);
    if (stallsNew) stalled.add(from);
    let passed = Promise.resolve();
    const inTurn = (step: () => unknown): void =>
      void (passed = passed.then(async () => void (stalled.has(from) || (await step()))));
    const write = (bytes: Buffer): void => inTurn(() => new Promise((resolve) => to.write(bytes, resolve)));

    from.on('error', () => inTurn(() => to.destroy())).on('end', () => inTurn(() => to.end()));
    from.on('data', (chunk: Buffer) => {
      from.pause();
      proxy.bytes += chunk.length;
      freeAt = Math.max(freeAt, performance.now()) + (chunk.length / bytesPerSecond) * 1000;
      const wait = freeAt - performance.now();
      if (wait >= 1) inTurn(() => new Promise((resolve) => setTimeout(resolve, wait)));
      const place = hold && (hold.only ?? from) === from ? chunk.indexOf(hold.text) : -1;
      if (hold?.onAnswer && place >= 0) {
        hold = { text: '', only: to, reached: hold.reached };
        write(chunk.subarray(0, place));
      } else if (hold && place >= 0) {
        const { reached } = hold;
        hold = undefined;
        write(chunk.subarray(0, place));
        inTurn(() => new Promise<void>(reached));
      }
      write(chunk.subarray(Math.max(place, 0)));
      inTurn(() => from.resume());
    });
  }
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const upstream = connect({ host: hostname, port: Number(port), noDelay: true, allowHalfOpen: true });
    relay(client, upstream);
    relay(upstream, client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const proxy: Proxy = {
    url: String(
      Object.assign(new URL(url), { hostname: '127.0.0.1', port: (server.address() as AddressInfo).port }),
    ),
    bytes: 0,
    holdAt: (text) => new Promise((reached) => (hold = { text, reached })),
    holdAnswerTo: (text) => new Promise((reached) => (hold = { text, onAnswer: true, reached })),
    stall(which) {
      stallsNew = which === 'open and new';
      for (const socket of sockets) stalled.add(socket);
    },
    cut() {
      stallsNew = false;
      for (const socket of sockets) socket.destroy();
      sockets.clear();
    },
    close() {
      server.close();
      proxy.cut();
    },
  };
  return proxy;
}
