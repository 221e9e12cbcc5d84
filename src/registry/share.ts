import type { AccessOptions } from './types.ts';

/** Makes calls with the same key, while one is under way, share its result. */
export function share<T>(running: Map<string, Promise<T>>, key: unknown, start: () => Promise<T>): Promise<T> {
  const id = JSON.stringify(key);
  const result = running.get(id) ?? start().finally(() => running.delete(id));
  running.set(id, result);
  return result;
}

/** The options that decide a server's answer. Callers may pass an object that holds much else. */
export function accessKey(access: AccessOptions): unknown[] {
  const { username, password, passCredentials, caFile, certFile, keyFile, insecureSkipTlsVerify, plainHttp } = access;
  return [username, password, passCredentials, caFile, certFile, keyFile, insecureSkipTlsVerify, plainHttp];
}
