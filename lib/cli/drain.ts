import type { Server, ServerResponse } from 'node:http';

/** Returns the function that takes no more connections, waits up to `seconds` for the requests in flight, and hangs up. */
export function drainer(server: Server): (seconds: number) => Promise<void> {
  const inFlight = new Set<ServerResponse>();
  let onIdle: (() => void) | undefined;
  server.prependListener('request', (_, response: ServerResponse) => {
    if (onIdle) response.shouldKeepAlive = false;
    inFlight.add(response);
    response.once('close', () => inFlight.delete(response) && inFlight.size === 0 && onIdle?.());
  });

  return async (seconds) => {
    server.close();
    for (const response of inFlight) response.shouldKeepAlive = false;
    if (inFlight.size > 0) {
      await new Promise<void>((resolve) => {
        onIdle = resolve;
        setTimeout(resolve, seconds * 1000);
      });
    }
    server.closeAllConnections();
  };
}
