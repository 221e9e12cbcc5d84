import { replaceImport } from './plugins.mjs';

const UNUSED =
  /^(\.\/gen\/index\.js|\.\/\w+_auth\.js|node-fetch|hpagent|socks-proxy-agent|js-yaml|node:child_process)$/;

/**
 * An esbuild plugin. davit uses KubeConfig only to read certificates and keys, so what else it imports (the generated
 * API client, logins, proxies) is replaced by empty classes. They would be loaded at each start.
 */
export const slimKubeClient = replaceImport(
  'slim-kube-client',
  UNUSED,
  /@kubernetes[\\/]client-node[\\/]dist[\\/]config\.js$/,
  `class Unused { isAuthProvider() { return false; } }
    export { Unused as default, Unused as Headers, Unused as createConfiguration, Unused as ServerConfiguration,
      Unused as AzureAuth, Unused as ExecAuth, Unused as FileAuth, Unused as GoogleCloudPlatformAuth,
      Unused as OpenIDConnectAuth, Unused as SocksProxyAgent, Unused as HttpProxyAgent, Unused as HttpsProxyAgent };`,
);
