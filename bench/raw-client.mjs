import { connect } from 'node:http2';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';

const IN_FLIGHT = 64;

/** The least that can talk to the API server: it measures the floor, and tidies up between turns. */
export function rawClient({ clusters: [{ cluster }], users: [{ user }] }) {
  const open = () => connect(cluster.server, { ca: Buffer.from(cluster['certificate-authority-data'], 'base64') });
  let session = open();
  const limit = pLimit(IN_FLIGHT);

  async function send(method, path, headers, body) {
    const all = { ':method': method, ':path': path, authorization: `Bearer ${user.token}`, ...headers };
    // The server ends a connection that has been idle for 90 s, as this one is while Helm works.
    if (session.closed || session.destroyed) session = open();
    const stream = session.request(all).end(body);
    let status;
    stream.on('response', (reply) => {
      status = reply[':status'];
    });
    const reply = await text(stream);
    if (status >= 300) throw new Error(`${method} ${path}: ${status} ${reply}`);
    return reply;
  }

  return {
    /** Only for kinds whose plural is their name and an s. */
    apply(object, namespace) {
      const group = object.apiVersion === 'v1' ? '/api/v1' : `/apis/${object.apiVersion}`;
      const collection = `${group}${namespace ? `/namespaces/${namespace}` : ''}/${object.kind.toLowerCase()}s`;
      const path = `${collection}/${object.metadata.name}?fieldManager=bench`;
      return limit(() =>
        send('PATCH', path, { 'content-type': 'application/apply-patch+yaml' }, JSON.stringify(object)),
      );
    },
    isEmpty: async (collection) => JSON.parse(await send('GET', `${collection}?limit=1`)).items.length === 0,
    deleteAll: (collection) => send('DELETE', `${collection}?propagationPolicy=Background`),
    close: () => session.close(),
  };
}
