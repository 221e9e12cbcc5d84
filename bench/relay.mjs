import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Timers of one length fire in the order they were set, so the bytes keep theirs. */
function forward(from, to, delayMs) {
  from.on('data', (bytes) => setTimeout(() => to.write(bytes), delayMs));
  from.on('close', () => setTimeout(() => to.end(), delayMs));
}

/** A TCP relay to a loopback port, with that round trip and no limit on bandwidth. */
export async function startRelay(port, roundTripMs) {
  const server = createServer({ noDelay: true }, async (client) => {
    client.on('error', () => {});
    // TCP's own handshake takes a round trip.
    await sleep(roundTripMs);
    if (client.destroyed) return;
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', () => {});
    forward(client, upstream, roundTripMs / 2);
    forward(upstream, client, roundTripMs / 2);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}
