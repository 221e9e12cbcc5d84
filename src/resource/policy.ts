import type { DavitError } from '../base/errors.ts';
import type { KubeObject } from '../base/object.ts';
import { compileRegex } from '../base/regex.ts';
import {
  AnnotationReader,
  boolean,
  count,
  duration,
  HELM_HOOK,
  HELM_HOOK_DELETE_POLICY,
  HELM_HOOK_WEIGHT,
  HELM_RESOURCE_POLICY,
  integer,
  listOf,
  oneOf,
  splitList,
} from './annotations.ts';
import {
  type Dependency,
  type ExternalDependency,
  readDependencies,
  readExternalDependencies,
} from './dependencies.ts';
import { type JsonPath, parseFieldTest, parseJsonPath, splitPathList } from './json-path.ts';
import { isKind, type Role } from './resource.ts';
import type { TrackingPolicy } from './tracking-policy.ts';

export type DeleteTrigger = 'before-creation' | 'before-creation-if-immutable' | 'succeeded' | 'failed';
export type ForbiddenAction = 'create' | 'update' | 'recreate' | 'delete';

/** All that an object's annotations ask for. */
export interface Policy {
  weight: number;
  /** Such as `upgrade` or `pre-uninstall`. */
  deployOn: readonly string[];
  deployAfter: readonly Dependency[];
  deleteAfter: readonly Dependency[];
  externalDependencies: readonly ExternalDependency[];
  /** Undefined unless an annotation says so: the default depends on the role. */
  ownership: 'release' | 'anyone' | undefined;
  deleteOn: readonly DeleteTrigger[];
  forbids: readonly ForbiddenAction[];
  /** Helm's uninstall keeps an object whatever its resource policy says, and charts have come to rely on that. */
  keptOnUninstall: boolean;
  propagation: 'Foreground' | 'Background' | 'Orphan';
  replicasOnCreation: number | undefined;
  ignorePaths: readonly JsonPath[];
  sensitive: boolean;
  sensitivePaths: readonly JsonPath[];
  versioned: boolean;
  inject: boolean;
  tracking: TrackingPolicy;
}

const OPERATIONS = ['install', 'upgrade', 'rollback', 'uninstall'];
const EVENTS = [...OPERATIONS.flatMap((name) => [`pre-${name}`, name, `post-${name}`]), 'test'];
const HOOK_DELETE_TRIGGERS = new Map<string, DeleteTrigger>([
  ['before-hook-creation', 'before-creation'],
  ['hook-succeeded', 'succeeded'],
  ['hook-failed', 'failed'],
]);

/** Helm and nelm say `delete` for `uninstall`. */
function eventName(text: string): string {
  return text
    .toLowerCase()
    .replace(/delete$/, 'uninstall')
    .replace('test-success', 'test');
}

function jsonPaths(text: string): JsonPath[] {
  return splitPathList(text).map(parseJsonPath);
}

function forbiddenAction(text: string): ForbiddenAction {
  const choice = oneOf('skip-create', 'skip-update', 'skip-recreate', 'skip-delete', 'keep')(text);
  return choice === 'keep' ? 'delete' : (choice.slice('skip-'.length) as ForbiddenAction);
}

function readForbidden(reader: AnnotationReader, annotations: Readonly<Record<string, string>>): ForbiddenAction[] {
  const forbids = reader.read('resource-policy', listOf(forbiddenAction)) ?? [];
  // Helm's `keep` is never cancelled by an annotation that forbids something else.
  return annotations[HELM_RESOURCE_POLICY]?.trim().toLowerCase() === 'keep' ? [...forbids, 'delete'] : forbids;
}

function regex(text: string): string {
  compileRegex(text);
  return text;
}

function readLinePatterns(reader: AnnotationReader, name: string): Record<string, string> | undefined {
  const patterns = reader.readEach(`${name}-for`, regex);
  const general = reader.read(name, regex);
  if (general !== undefined) patterns.push(['*', general]);
  return patterns.length > 0 ? Object.fromEntries(patterns) : undefined;
}

function readTracking(reader: AnnotationReader): TrackingPolicy {
  const failMode = oneOf('FailWholeDeployProcessImmediately', 'IgnoreAndContinueDeployProcess');
  return {
    nonBlocking:
      reader.read('track-termination-mode', oneOf('WaitUntilResourceReady', 'NonBlocking')) === 'NonBlocking',
    ignoreFailure: reader.read('fail-mode', failMode) === 'IgnoreAndContinueDeployProcess',
    failuresAllowedPerReplica: reader.read('failures-allowed-per-replica', count),
    noActivityTimeoutMs: reader.read('no-activity-timeout', duration),
    readyWhen: reader.read('ready-when', parseFieldTest),
    failedWhen: reader.read('failed-when', parseFieldTest),
    skipLogs: reader.read('skip-logs', boolean),
    skipLogsFor: reader.read('skip-logs-for-containers', listOf(String)),
    showLogsOnlyFor: reader.read('show-logs-only-for-containers', listOf(String)),
    showLines: readLinePatterns(reader, 'log-regex'),
    hideLines: readLinePatterns(reader, 'log-regex-skip'),
  };
}

/** What holds where no annotation of davit's says otherwise. Helm's own are read as loosely as Helm reads them. */
function defaults(object: KubeObject, role: Role): Pick<Policy, 'weight' | 'deployOn' | 'deleteOn'> {
  if (role !== 'hook') {
    const deleteOn: DeleteTrigger[] = isKind(object, 'Job') ? ['before-creation-if-immutable'] : [];
    return { weight: 0, deployOn: ['install', 'upgrade', 'rollback'], deleteOn };
  }
  const annotations = object.metadata.annotations ?? {};
  const weight = annotations[HELM_HOOK_WEIGHT] ?? '';
  // Helm's default would wipe these on every deploy.
  const usual = isKind(object, 'Namespace', 'PersistentVolumeClaim', 'PersistentVolume') ? '' : 'before-hook-creation';
  const triggers = splitList(annotations[HELM_HOOK_DELETE_POLICY]?.toLowerCase() ?? usual);
  return {
    weight: /^[+-]?\d+$/.test(weight) ? Number(weight) : 0,
    deployOn: splitList(annotations[HELM_HOOK] ?? '').map(eventName),
    deleteOn: triggers.flatMap((name) => HOOK_DELETE_TRIGGERS.get(name) ?? []),
  };
}

/** `onFault` is told of each bad annotation; if it returns, that annotation is passed over. */
export function readPolicy(object: KubeObject, role: Role, onFault: (fault: DavitError) => void = () => {}): Policy {
  const annotations = object.metadata.annotations ?? {};
  const reader = new AnnotationReader(annotations, onFault);
  const fallback = defaults(object, role);
  const forbids = readForbidden(reader, annotations);
  const deleteTrigger = oneOf<DeleteTrigger>('before-creation', 'before-creation-if-immutable', 'succeeded', 'failed');

  const policy: Policy = {
    weight: reader.read('weight', integer) ?? fallback.weight,
    deployOn:
      reader.read(
        'deploy-on',
        listOf((text) => oneOf(...EVENTS)(eventName(text))),
      ) ?? fallback.deployOn,
    deployAfter: readDependencies(reader, 'deploy-dependency', 'ready', 'present'),
    deleteAfter: readDependencies(reader, 'delete-dependency', 'absent'),
    externalDependencies: readExternalDependencies(reader, annotations),
    ownership: reader.read('ownership', oneOf('release', 'anyone')),
    deleteOn: reader.read('delete-policy', listOf(deleteTrigger)) ?? fallback.deleteOn,
    forbids,
    keptOnUninstall: annotations[HELM_RESOURCE_POLICY] !== undefined,
    propagation: reader.read('delete-propagation', oneOf('Foreground', 'Background', 'Orphan')) ?? 'Background',
    replicasOnCreation: reader.read('replicas-on-creation', count),
    ignorePaths: reader.read('ignore-paths', jsonPaths) ?? [],
    sensitive: reader.read('sensitive', boolean) ?? false,
    sensitivePaths: reader.read('sensitive-paths', jsonPaths) ?? [],
    versioned: reader.read('versioned', boolean) ?? false,
    inject: reader.read('inject', boolean) ?? false,
    tracking: readTracking(reader),
  };
  reader.rejectUnread();
  return policy;
}

/** Whether the object's own annotations forbid deleting it. */
export function asksToBeKept(live: KubeObject): boolean {
  const annotations = live.metadata.annotations ?? {};
  return readForbidden(new AnnotationReader(annotations, () => {}), annotations).includes('delete');
}
