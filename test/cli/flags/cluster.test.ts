import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addClusterFlags, connectOptionsFrom } from '../../../src/cli/flags/cluster.ts';

const parse = (line, env = {}) =>
  connectOptionsFrom(addClusterFlags(new Command()).parse(line.split(' '), { from: 'user' }).opts(), env);

test("flags win over Helm's variables", () => {
  const env = { HELM_NAMESPACE: 'a', HELM_KUBECONTEXT: 'c', HELM_KUBEASGROUPS: 'x,y', HELM_QPS: '2.5' };
  expect(parse('-n b', env)).toMatchObject({ namespace: 'b', context: 'c', asGroups: ['x', 'y'], qps: 2.5 });
  expect(parse('--kube-as-group z --burst-limit=-1', env)).toMatchObject({ asGroups: ['z'], qps: undefined });
});

test.for(['--concurrency 0', '--qps fast', '--burst-limit 1.5'])('refuses %s', (line) => {
  expect(() => parse(line)).toThrow(line.split(' ')[0]);
});
