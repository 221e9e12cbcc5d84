/** helm-secrets has encrypted files named as `secrets://FILE`. davit tells them by their content. */
export function withoutSecretsScheme(source: string): string {
  return source.replace(/^secrets:\/\//, '');
}
