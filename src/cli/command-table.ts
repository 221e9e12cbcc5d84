export interface CommandEntry {
  /** Also the name of its file in `commands/`. */
  name: string;
  summary: string;
  aliases?: readonly string[];
}

/** The commands by help heading. A table, so that `--help` loads none of them. */
export const COMMAND_GROUPS: Readonly<Record<string, readonly CommandEntry[]>> = {
  'Deploying:': [
    { name: 'plan', summary: 'Show what a deploy would change' },
    { name: 'deploy', summary: 'Install or upgrade a release, and wait until it is ready' },
    { name: 'rollback', summary: 'Return a release to an earlier revision' },
    { name: 'uninstall', summary: 'Delete a release, and wait until it is gone', aliases: ['delete', 'del', 'un'] },
    { name: 'render', summary: "Print a chart's manifests, without a cluster" },
  ],
  'Releases:': [
    { name: 'list', summary: 'List releases', aliases: ['ls'] },
    { name: 'status', summary: "Show a release's state, readiness and drift" },
    { name: 'history', summary: "List a release's revisions", aliases: ['hist'] },
    { name: 'get', summary: "Print a release's values, manifest, notes, hooks, metadata or injections" },
    { name: 'diff', summary: 'Compare two revisions of a release' },
    { name: 'test', summary: "Run a release's test hooks" },
  ],
  'Charts:': [
    { name: 'create', summary: 'Start a new chart' },
    { name: 'lint', summary: 'Check a chart for mistakes' },
    { name: 'package', summary: 'Pack a chart into an archive' },
    { name: 'dependency', summary: "Fetch or list a chart's dependencies", aliases: ['dep', 'dependencies'] },
    { name: 'show', summary: "Print a chart's definition, values, README or CRDs", aliases: ['inspect'] },
    { name: 'pull', summary: 'Download a chart', aliases: ['fetch'] },
    { name: 'push', summary: 'Upload a chart to an OCI registry' },
    { name: 'search', summary: 'Search chart repositories' },
    { name: 'repo', summary: 'Manage chart repositories' },
    { name: 'registry', summary: 'Log in to or out of an OCI registry' },
  ],
  'Tools:': [
    { name: 'import', summary: 'Write a davit.yaml from live releases or a helmfile.yaml' },
    { name: 'secret', summary: 'Encrypt, decrypt and edit values files' },
    { name: 'sandbox', summary: 'Run a throwaway control plane' },
    { name: 'completion', summary: 'Print a shell completion script' },
  ],
};
