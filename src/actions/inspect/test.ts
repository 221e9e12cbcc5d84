import { abortable } from '../../base/abort.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { Progress } from '../../execute/run.ts';
import { withHookRuns } from '../../execute/run-revision.ts';
import { runSteps } from '../../execute/run-steps.ts';
import { requestWithin } from '../../execute/within-time.ts';
import type { Cluster } from '../../kube/types.ts';
import { describePlan } from '../../plan/describe.ts';
import { DEFAULT_SETTINGS, type Intent, plainIntent } from '../../plan/intent.ts';
import { makePlan } from '../../plan/make-plan.ts';
import { scopeOf } from '../../plan/scope.ts';
import { stagesOf } from '../../plan/stages.ts';
import type { Revision } from '../../release/history.ts';
import type { Resource } from '../../resource/resource.ts';
import type { OperationOptions, ReleaseOptions, RevisionOptions } from '../options.ts';
import { StoredReader } from '../release-state.ts';
import {
  checkConsent,
  type Ground,
  openSession,
  operate,
  type Prepared,
  releaseNotFound,
  type Session,
} from '../session.ts';
import { detailsOf, type ReleaseDetails } from './get.ts';
import { decryptedIn } from './masking.ts';

export interface TestOptions
  extends ReleaseOptions,
    Pick<OperationOptions, 'timeoutMs' | 'onEvent' | 'showSecrets'>,
    Pick<RevisionOptions, 'allowDataLoss'> {
  /** Run only the test hooks of these names. */
  only?: readonly string[];
  /** Leave out the test hooks of these names. */
  skip?: readonly string[];
}

export interface TestResult {
  /** Each hook's `last_run` holds its result. */
  release: ReleaseDetails;
  /** Why a test failed or timed out; undefined if all passed. */
  failure?: DavitError;
}

interface PreparedTest extends Prepared {
  revision: Revision;
}

function chooseTests(resources: readonly Resource[], { only = [], skip = [] }: TestOptions): Set<Resource> {
  const tests = resources.filter((resource) => stagesOf(resource, 'test').length > 0);
  const names = tests.map(({ ref }) => ref.name);
  // A misspelt name would otherwise run nothing, and pass.
  const unknown = only.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new DavitError('usage', `the release has no test named ${unknown}`, {
      hint: names.length > 0 ? `its tests are ${names.join(', ')}` : 'its chart has no test hooks',
    });
  }
  return new Set(tests.filter(({ ref }) => (only.length === 0 || only.includes(ref.name)) && !skip.includes(ref.name)));
}

async function prepare(session: Session, ground: Ground, options: TestOptions): Promise<PreparedTest> {
  const { cluster, store, release } = session;
  const { history, discovery, signal, warnings } = ground;
  const [revision] = history;
  if (!revision) throw releaseNotFound(release);
  if (revision.status === 'uninstalled') {
    throw new DavitError('release-not-found', `release ${release.name} is uninstalled, so it cannot be tested`, {
      hint: 'bring it back with davit rollback or davit deploy',
    });
  }
  const reader = new StoredReader({ namespace: release.namespace, isNamespaced: scopeOf(discovery, []) });
  const [record, resources] = await Promise.all([revision.record(), reader.resourcesOf(revision)]);
  const tests = chooseTests(resources, options);
  // It holds nothing, so that nothing is pruned.
  const intent: Intent = {
    ...plainIntent('test', resources, release),
    reasons: tests.size > 0 ? ['the tests are run'] : [],
    secrets: decryptedIn(record),
    recordAccess: store.accessFor('update'),
  };
  const work = await makePlan(
    cluster,
    discovery,
    intent,
    { ...DEFAULT_SETTINGS, selects: (resource) => tests.has(resource) },
    signal,
  );
  const { name, version, appVersion } = record.chart.metadata;
  const plan = describePlan(work, {
    release: { ...release, revision: revision.number },
    chart: { name, version, appVersion },
    cluster: { context: cluster.context, server: cluster.server },
    warnings,
  });
  return { work, plan, history, revision };
}

/** Runs the newest revision's test hooks, and stores their results in its record. The first failure stops the rest. */
export function testRelease(cluster: Cluster, options: TestOptions): Promise<TestResult> {
  return abortable(options.signal, async () => {
    const session = openSession(cluster, options);
    const progress = new Progress();
    let failure: DavitError | undefined;
    const { revision } = await operate(session, {
      prepare: (ground) => prepare(session, ground, options),
      check: ({ plan }) => checkConsent(plan, options.allowDataLoss),
      async run({ work, revision: tested }: PreparedTest): Promise<boolean> {
        try {
          await runSteps(cluster, work, work.steps, progress, session);
        } catch (error) {
          if (!isDavitError(error, 'not-ready') && !isDavitError(error, 'timeout')) throw error;
          failure = error;
        } finally {
          // Also after an interrupt.
          await requestWithin({ timeoutMs: 0, signal: undefined }, 'writing the release record', (signal) =>
            session.store.amend(tested, (stored) => withHookRuns(stored, progress), signal),
          );
        }
        return true;
      },
    });
    return {
      release: detailsOf(revision, withHookRuns(await revision.record(), progress), options.showSecrets),
      failure,
    };
  });
}
