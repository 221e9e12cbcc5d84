import { formatDuration } from '../base/duration.ts';
import { DavitError } from '../base/errors.ts';
import { dig, digString } from '../base/json.ts';
import { describeRef, groupKindOf, type KubeObject, refOf } from '../base/object.ts';
import { failed, isObserved, reasonOf } from './conditions.ts';
import type { Finding, Inspector, Shared, Subject } from './context.ts';
import { type CrowdingWatch, watchCrowding } from './crowding.ts';
import { isCustomResource } from './custom-status.ts';
import { isWarning, oldestFirst, subjectOf, timeOfEvent } from './events.ts';
import type { Feed } from './feed.ts';
import { inspectClaim } from './inspect-claim.ts';
import { inspectCustom } from './inspect-custom.ts';
import { inspectWorkload } from './inspect-workload.ts';
import { LogStreams } from './log-streams.ts';
import { isPodReady, uidOf } from './pods.ts';
import { LastReads } from './report.ts';
import { isWorkload, statusOf } from './status.ts';
import type { ReadyOptions, Status } from './types.ts';
import { DELETED, statusOfVanished } from './vanished.ts';

/** A burst of changes to pods is looked at once. */
const SETTLE_MS = 20;

/** The wait for one object to be ready. */
export class Wait implements Subject {
  readonly applied: KubeObject;
  readonly options: ReadyOptions;
  readonly since: number;
  readonly startedAt: number = performance.now();
  /** What it is waiting for. */
  message = '';

  readonly #shared: Shared;
  readonly #inspect: Inspector;
  readonly #noteCrowding: CrowdingWatch;
  readonly #logs: LogStreams | undefined;
  readonly #shownEvents = new Set<string>();
  #latest: KubeObject;
  #pods: readonly KubeObject[] = [];
  #lastActivity = this.startedAt;
  #decide: ((finding: Finding | Promise<Finding>) => void) | undefined;
  #unfollow: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #woken = false;

  constructor(applied: KubeObject, options: ReadyOptions, shared: Shared) {
    this.applied = applied;
    this.options = options;
    this.since = timeOfWrite(applied);
    this.#latest = applied;
    this.#shared = shared;
    this.#inspect = inspectorFor(this, shared);
    this.#noteCrowding = watchCrowding(this, shared);
    if (options.logs && isWorkload(applied)) {
      this.#logs = new LogStreams(shared.cluster, {
        policy: options.policy,
        since: this.since,
        onLine: (pod, container, line) => shared.emit({ type: 'log', ref: refOf(applied), pod, container, line }),
      });
    }
  }

  /** `feed` is asked for only if there is something to wait for. */
  async run(feed: () => Feed): Promise<KubeObject> {
    const finding = await new Promise<Finding>((resolve, reject) => {
      this.#decide = resolve;
      if (isWorkload(this.applied)) this.#shared.peers.join(this);
      this.#look();
      if (!this.#decide) return;
      this.#unfollow = feed().follow(this.applied.metadata.name ?? '', {
        known: this.applied,
        onState: (object, missedEnd) => this.#receive(object, missedEnd),
        onError: reject,
      });
    });
    const finalPods = finding.state === 'ready' ? finding.pods : undefined;
    await this.#logs?.finish(finalPods ?? (await this.#lastPods(new LastReads(this.#shared.cluster))));
    if (finding.state === 'ready') return this.#latest;
    throw new DavitError('not-ready', `${describeRef(refOf(this.applied))} failed: ${finding.message}`, {
      details: await this.report(finding.culprit),
    });
  }

  async report(culprit?: KubeObject): Promise<string[]> {
    const reads = new LastReads(this.#shared.cluster);
    return reads.report(this.#latest, culprit ? [culprit] : await this.#lastPods(reads), this.options.policy);
  }

  readonly wake = (): void => {
    this.#lastActivity = performance.now();
    if (this.#woken || !this.#decide) return;
    this.#woken = true;
    this.#lookIn(SETTLE_MS);
  };

  close(): void {
    this.#stop(false);
    this.#logs?.close();
  }

  #receive(object: KubeObject | undefined, missedEnd: boolean): void {
    if (!object) {
      this.#conclude(missedEnd ? statusOfVanished(this.applied, this.#shared.cluster) : DELETED);
    } else if (uidOf(object) !== uidOf(this.applied)) {
      this.#conclude(failed('it was replaced by another of the same name while awaited'));
    } else if (object.metadata.resourceVersion !== this.#latest.metadata.resourceVersion) {
      this.#latest = object;
      this.wake();
      if (this.#status().state !== 'waiting') this.#look();
    }
  }

  /** Read afresh, as the watch may lag or never have begun. A failed Job's may be gone by now. */
  async #lastPods(reads: LastReads): Promise<readonly KubeObject[]> {
    const listed = await reads.pods(this.#latest);
    return listed.length > 0 ? listed : this.#pods;
  }

  #status(): Status {
    return statusOf(this.#latest, this.options.policy, { hook: this.options.hook, applied: this.applied });
  }

  #look(): void {
    this.#woken = false;
    const now = performance.now();
    const finding = this.#inspect(this.#latest, this.#status(), now);
    this.#pods = finding.pods ?? this.#pods;
    if (finding.state !== 'waiting') {
      this.#conclude(finding);
      return;
    }
    this.#logs?.follow(this.#pods);
    const events = this.#eventsOf(
      this.#pods.filter((pod) => !isPodReady(pod)),
      now,
    );
    const message = explain(finding, events);
    if (this.options.logs) for (const event of this.#eventsOf(this.#pods, now)) this.#show(event);
    this.#noteCrowding(message, events, now);
    const silence = this.options.policy.noActivityTimeoutMs;
    if (silence && now - this.#lastActivity >= silence) {
      this.#conclude(failed(`no activity for ${formatDuration(silence)}; ${message}`));
      return;
    }
    this.#lookIn(Math.min(this.#shared.patience.tick, (finding.until ?? Infinity) - now));
    if (message === this.message) return;
    this.message = message;
    this.#shared.emit({ type: 'status', ref: refOf(this.applied), status: message });
  }

  /** This deploy's events of the object and those pods, oldest first. A quick rollout does not pay for reading them. */
  #eventsOf(pods: readonly KubeObject[], now: number): KubeObject[] {
    const { surroundings, patience } = this.#shared;
    const { namespace } = this.applied.metadata;
    if (!namespace || (!this.options.logs && now - this.startedAt < patience.events)) return [];
    const events = [...new Set([this.applied, ...pods].map(uidOf))].flatMap((uid) =>
      surroundings.related('Event', namespace, uid, this.wake),
    );
    return oldestFirst(events.filter((event) => timeOfEvent(event) >= this.since));
  }

  #show(event: KubeObject): void {
    if (this.#shownEvents.has(uidOf(event))) return;
    this.#shownEvents.add(uidOf(event));
    this.#shared.emit({
      type: 'cluster-event',
      ref: refOf(this.applied),
      about: subjectOf(event),
      reason: digString(event, 'reason') ?? '',
      message: digString(event, 'message') ?? '',
      warning: isWarning(event),
    });
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#look(), ms);
  }

  #conclude(finding: Finding | Promise<Finding>): void {
    this.#decide?.(finding);
    this.#stop('state' in finding && finding.state === 'ready');
  }

  #stop(isReady: boolean): void {
    this.#decide = undefined;
    clearTimeout(this.#timer);
    this.#unfollow?.();
    this.#shared.peers.leave(this, isReady);
  }
}

/** The last warning explains a wait that nothing else does. */
function explain({ message, explained }: Finding, events: readonly KubeObject[]): string {
  const warning = events.findLast(isWarning);
  return !warning || explained || message.includes(`${warning.reason}`) ? message : `${message}; ${reasonOf(warning)}`;
}

function inspectorFor(subject: Subject, shared: Shared): Inspector {
  const { applied } = subject;
  if (isWorkload(applied)) return inspectWorkload(subject, shared);
  if (isCustomResource(applied)) return inspectCustom(subject, shared);
  return groupKindOf(applied) === 'PersistentVolumeClaim' ? inspectClaim(subject, shared) : (_, status) => status;
}

/** The server's stamp on a write that no controller has acted on yet; for any other object, now. */
function timeOfWrite(object: KubeObject): number {
  const stamps = (object.metadata.managedFields ?? []).flatMap(({ time }) => (time ? Date.parse(time) : []));
  const untouched = !isObserved(object) && dig(object, 'status', 'startTime') === undefined;
  // Stamps are in whole seconds.
  return untouched && stamps.length > 0 ? Math.max(...stamps) : Math.floor(Date.now() / 1000) * 1000;
}
