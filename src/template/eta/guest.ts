/**
 * The JavaScript that runs in QuickJS around a template. Its only way out is `host`, which takes and gives JSON text;
 * bridge.ts describes the messages. Maps and Go objects stay outside, behind proxies, so that nothing is copied that
 * a template does not read, and a value passed back to a function keeps its Go type.
 */
export const GUEST = `(function (host, load, isTracing) {
  const proxies = new Map();
  const handles = new WeakMap();
  const marks = [];
  const templates = new Map();
  const running = [];

  function ask(...request) {
    const [failure, result] = JSON.parse(host(JSON.stringify(request)));
    if (failure === null) return decode(result);
    throw Object.assign(new Error(result), { failure });
  }

  function decode(wire) {
    if (!Array.isArray(wire)) return wire;
    const [tag, body, methods = []] = wire;
    if (tag === 'list') {
      const list = body.map(decode);
      for (const [name, method] of methods) Object.defineProperty(list, name, { value: decode(method) });
      return list;
    }
    if (tag === 'number') return Number(body);
    if (tag === 'bigint') return BigInt(body);
    if (tag === 'function') return (...args) => ask('call', body, args.map(encode));
    if (tag !== 'handle') return undefined;
    if (!proxies.has(body)) proxies.set(body, proxy(body));
    return proxies.get(body);
  }

  function encode(value) {
    if (typeof value === 'bigint') return ['bigint', String(value)];
    if (typeof value === 'number' && !Number.isFinite(value)) return ['number', String(value)];
    if (typeof value === 'function' || typeof value === 'symbol') throw new TypeError('a function is not a value');
    if (typeof value !== 'object' || value === null) return value ?? null;
    if (handles.has(value)) return ['handle', handles.get(value)];
    if (value instanceof Date) return value.toJSON();
    if (Array.isArray(value) || value instanceof Set) return ['list', Array.from(value, encode)];
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return ['map', entries.filter(([, item]) => item !== undefined).map(([key, item]) => [String(key), encode(item)])];
  }

  function proxy(handle) {
    const read = (key) => (typeof key === 'string' ? ask('get', handle, key) : undefined);
    const made = new Proxy({}, {
      get: (_, key) => (key === Symbol.toPrimitive ? () => ask('text', handle) : read(key)),
      has: (_, key) => read(key) !== undefined,
      set: (_, key, value) => ask('set', handle, String(key), encode(value)),
      deleteProperty: (_, key) => ask('delete', handle, String(key)),
      ownKeys: () => ask('keys', handle),
      getOwnPropertyDescriptor(_, key) {
        const value = read(key);
        return value === undefined ? undefined : { value, writable: true, enumerable: true, configurable: true };
      },
    });
    handles.set(made, handle);
    return made;
  }

  const found = new Map();
  function find(name) {
    if (!found.has(name)) found.set(name, typeof name === 'string' ? ask('function', name) : undefined);
    return found.get(name);
  }
  const functions = new Proxy({}, { has: (_, name) => find(name) !== undefined, get: (_, name) => find(name) });
  globalThis.helm = functions;

  const chart = {
    functions,
    includer: (it, includePartial) => (name, ...data) =>
      ask('partial', String(name), running.at(-1)) === null
        ? functions.include(name, data.length > 0 ? data[0] : it)
        : includePartial(name, data[0]),
    mark(output, line, isText) {
      if (isTracing && running.length === 1) marks.push([output.length, line, isText]);
    },
  };

  function print(value) {
    const isMap = typeof value === 'object' && value !== null && !handles.has(value) && value.toString === {}.toString;
    if (isMap || typeof value === 'function') throw new TypeError('cannot print an object or a function; use toYaml');
    return String(value ?? '');
  }

  const eta = {
    config: { filterFunction: print },
    render(name, data, options) {
      const file = running.length === 0 ? name : ask('partial', String(name), running.at(-1));
      if (file === null) throw new Error('no partial is named ' + name);
      if (!templates.has(file)) templates.set(file, load(file));
      running.push(file);
      try {
        return templates.get(file).call(eta, data, options, chart);
      } finally {
        running.pop();
      }
    },
  };

  return (file) => JSON.stringify({ text: String(eta.render(file, ask('data'), {}) ?? ''), marks });
})`;
