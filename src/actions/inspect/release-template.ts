import { GoInt, type Value } from '../../base/value.ts';
import { valueFromJson } from '../../base/value-json.ts';
import { chartObjectOf, mapOf, stringMap } from '../../chart/context/chart-object.ts';
import { GoStruct } from '../../chart/context/go-struct.ts';
import type { StoredHook } from '../../release/record.ts';
import { GoTime } from '../../template/functions/time/go-time.ts';
import { ZERO_TIME } from '../../template/functions/time/instant.ts';
import { UTC } from '../../template/functions/time/zone.ts';
import { TemplateSet } from '../../template/template-set.ts';
import type { ReleaseDetails } from './get.ts';
import { instantOf } from './times.ts';

const NAME = '--template';

function struct(goType: string, fields: Readonly<Record<string, Value>>): GoStruct {
  return new GoStruct(goType, { fields });
}

function timeOf(time: string | undefined): GoTime {
  return new GoTime(instantOf(time) ?? { nanoseconds: ZERO_TIME, zone: UTC });
}

function hookObjectOf(hook: StoredHook): GoStruct {
  return struct('*v1.Hook', {
    Name: hook.name,
    Kind: hook.kind,
    Path: hook.path,
    Manifest: hook.manifest,
    Events: [...hook.events],
    LastRun: struct('v1.HookExecution', {
      StartedAt: timeOf(hook.last_run?.started_at),
      CompletedAt: timeOf(hook.last_run?.completed_at),
      Phase: hook.last_run?.phase ?? '',
    }),
    Weight: new GoInt(hook.weight ?? 0),
    DeletePolicies: [...(hook.delete_policies ?? [])],
    OutputLogPolicies: [...(hook.output_log_policies ?? [])],
  });
}

/** `.Release`, with the names of Helm's Go fields. */
function releaseObjectOf(release: ReleaseDetails): GoStruct {
  const { info, chart } = release;
  return struct('*v1.Release', {
    Name: release.name,
    Info: struct('*v1.Info', {
      FirstDeployed: timeOf(info.first_deployed),
      LastDeployed: timeOf(info.last_deployed),
      Deleted: timeOf(info.deleted),
      Description: info.description ?? '',
      Status: info.status,
      Notes: info.notes ?? '',
    }),
    Chart: new GoStruct('*v2.Chart', {
      fields: {
        Metadata: struct('*v2.Metadata', Object.fromEntries(chartObjectOf(chart, true))),
        Values: valueFromJson(release.chartValues, 'float64'),
      },
      methods: { Name: () => chart.name, AppVersion: () => chart.appVersion ?? '' },
    }),
    Config: valueFromJson(release.values ?? {}, 'float64'),
    Manifest: release.manifest,
    Hooks: release.hooks.map(hookObjectOf),
    Version: new GoInt(release.revision),
    Namespace: release.namespace,
    Labels: stringMap(release.labels),
    ApplyMethod: release.applyMethod ?? '',
  });
}

export function runReleaseTemplate(release: ReleaseDetails, template: string): string {
  const templates = new TemplateSet();
  templates.add(NAME, template);
  return templates.execute(NAME, mapOf({ Release: releaseObjectOf(release) }));
}
