import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface Proxy {
  /** The same URL, through the proxy. */
  url: string;
  /** Moved so far, in both directions. */
  bytes: number;
  close(): void;
}

/** A loopback link to a database that counts its bytes and, given a rate, is that slow for all connections together. */
export async function startProxy(url: string, bytesPerSecond = Infinity): Promise<Proxy> {
  const { hostname, port } = new URL(url);
  const sockets = new Set<Socket>();
  let freeAt = 0;

  function relay(from: Socket, to: Socket): void {
    sockets.add(from);
    from.on('error', () => to.destroy()).on('end', () => to.end());
    from.on('data', (chunk: Buffer) => {
      proxy.bytes += chunk.length;
      freeAt = Math.max(freeAt, performance.now()) + (chunk.length / bytesPerSecond) * 1000;
      const pass = (): void => void to.write(chunk, () => from.resume());
      const wait = freeAt - performance.now();
      from.pause();
      if (wait < 1) pass();
      else setTimeout(pass, wait);
    });
  }
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: hostname, port: Number(port), noDelay: true });
    relay(client, upstream);
    relay(upstream, client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const proxy: Proxy = {
    url: String(
      Object.assign(new URL(url), { hostname: '127.0.0.1', port: (server.address() as AddressInfo).port }),
    ),
    bytes: 0,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return proxy;
}
