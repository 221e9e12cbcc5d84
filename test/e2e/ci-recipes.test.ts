import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { readJson } from '../../src/yaml/read.ts';
import { kubeconfig, startInCluster } from '../support/cluster.ts';
import { scratch } from '../support/files.ts';
import { configMap } from '../support/objects.ts';
import { release } from '../support/release.ts';
import { davitBin } from '../support/run.ts';

const page = readFileSync(join(import.meta.dirname, '../../docs/ci.md'), 'utf8');
const [github, gitlab] = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => readJson(text));
const githubScript = (job, name) => github.jobs[job].steps.find((step) => step.name === name).run;

test.concurrent.for([
  ['GitHub Actions', githubScript('plan', 'Plan'), githubScript('deploy', 'Deploy')],
  ['GitLab CI', gitlab.plan.script.join('\n'), gitlab.deploy.script.join('\n')],
])("the scripts of the docs' recipe for %s plan and deploy", async ([, planJob, deployJob], context) => {
  const app = await release(context, { name: 'web' });
  const cwd = scratch({ kubeconfig: readFileSync(kubeconfig) }, context.onTestFinished);
  const env = {
    KUBECONFIG: join(cwd, 'kubeconfig'),
    KUBECONFIG_DATA: readFileSync(kubeconfig, 'utf8'),
    PLAN_KEY: 'key',
    GITHUB_STEP_SUMMARY: 'summary',
  };
  const runJob = (script) => {
    const local = script.replace('./chart', app.chart([configMap('a')])).replace('-n shop', `-n ${app.namespace}`);
    return startInCluster('bash', ['-ec', `davit() { "${process.execPath}" "${davitBin}" "$@"; }\n${local}`], {
      cwd,
      env,
    }).done;
  };

  context.expect(await runJob(planJob)).toMatchObject({ code: 0 });
  context.expect(readFileSync(join(cwd, 'plan.md'), 'utf8')).toContain('1 to create');
  rmSync(join(cwd, 'web.plan'));
  context.expect(await runJob(deployJob)).toMatchObject({ code: 0 });
  context.expect(await app.statuses()).toEqual(['deployed']);
});
