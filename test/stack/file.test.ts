import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { StackDocument } from '../../src/stack/file/document.ts';
import { withOverrides } from '../../src/stack/file/layers.ts';
import { stackOf } from '../../src/stack/file/load.ts';
import { select } from '../../src/stack/file/select.ts';

const connection = { namespace: 'here' };
const load = (text, selection = {}) => stackOf(new StackDocument('env/davit.yaml', text), { connection, ...selection });
const optionsOf = (text, selection?) => load(text, selection).entries[0].settings.deployOptions();
const needsOf = (entries) => Object.fromEntries(entries.map((e) => [e.member.id, e.needs.map((n) => n.member.id)]));

function mistakeIn(text, selection?) {
  try {
    for (const entry of select(load(text, selection), selection ?? {})) entry.settings.deployOptions();
  } catch ({ at, message, hint }) {
    return `${at?.line}: ${message} (${hint})`;
  }
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['', /^1: the file is empty/],
  ['- a', /the file must be a map/],
  ['relases: []', /^1: the file has an unknown key relases \(did you mean releases\?/],
  ['releases:\n- name: a\n  namspace: b', /^3: releases\[0\] has an unknown key namspace \(did you mean namespace\?/],
  ['releases:\n- name: a\n  kubeContext: b', /^3: .*did you mean context\?/],
  ['releases:\n- name: a\n  allowDataLoss: true', /^3: .*--allow-data-loss/],
  ['releases:\n- name: a\n- chart: b', /^3: releases\[1\] needs the key name/],
  ['releases:\n- name: a\n  version: 1.10', /^3: releases\[0\].version must be text \(put it in quotes/],
  ['releases:\n- name: a\n  context:', /^3: .*context must be text \(give it a value/],
  ['releases:\n- name: a\n  context: ""', /^3: context is empty/],
  ['releases:\n- name: a\n  installed: "false"', /^3: .*must be true or false/],
  ['releases:\n- name: a\n  timeout: 300', /^3: .*must be a duration such as 5m/],
  ['releases:\n- name: a\n  timeout: soon', /^3: timeout must be a duration/],
  ['releases:\n- name: a\n  values: a.yaml', /^3: .*values must be a list/],
  ['releases:\n- name: a\n  values:\n  - [a.yaml]', /^4: .*must be a map, not a list/],
  ['releases:\n- name: a\n  labels: [front]', /^3: .*labels must be a map, not a list/],
  ['releases:\n  web: {}', /^1: releases must be a list/],
  ['releases:\n- name: A', /^2: "A" is not a valid release name/],
  ['releases:\n- name: a\n  namespace: $NS', /^3: "\$NS" is not a valid namespace .*\$env/],
  ['releases:\n- name: a\n- name: a\n  namespace: here', /^3: release here\/a is listed twice/],
  ['releases:\n- name: a\n  name: b', /^3: the key name is given twice/],
  ['releases: []\n---\nreleases: []', /^3: the file holds more than one YAML document/],
  ['releases:\n- name: web\n- name: b\n  needs:\n  - wbe', /^5: there is no release wbe .*did you mean web\?/],
  ['releases:\n- name: a\n  needs: [a]', /^3: the needs form a cycle: here\/a needs here\/a/],
  ['releases:\n- {name: a, needs: [b]}\n- {name: b, needs: [a]}', /^2: .*here\/a needs here\/b needs here\/a/],
  [
    'releases:\n- {name: a, namespace: p}\n- {name: a, namespace: q}\n- {name: b, needs: [a]}',
    /^4: more than one release is named a \(write one of p\/a, q\/a/,
  ],
  [
    'releases:\n- name: a\n  values:\n  - tag: {$env: DAVIT_UNSET}',
    /^4: the environment variable DAVIT_UNSET is not set/,
  ],
  ['releases:\n- name: a\n  values:\n  - tag: {$env: A, defualt: b}', /^4: this is not a reference/],
  ['environments:\n  prod:\n    wiat: true\nreleases: []', /^3: environments.prod has an unknown key wiat/],
  ['releases:\n- name: a\n  values:\n  - tag: $\u007bTAG}', /^4: davit does not expand .*\{\$env: TAG\}/],
  ['releases:\n- name: a\n  set:\n  - tag=$\u007bTAG:-v1}', /^4: .*\{\$env: TAG\} under values/],
  ['releases:\n- name: a\n  version: \'{{ requiredEnv "V" }}\'', /^3: .*\{\$env: V\}/],
  ['releases:\n- name: a\n  values:\n  - password: ref+vault://db#/password', /^4: davit does not expand/],
  ['releases:\n- name: a\n  values:\n  - tag: !env TAG', /^4: davit knows no such YAML tag .*\$env/],
  ['releases:\n- name: a\n  set:\n  - {name: a, value: b}', /^4: .*as in set: \[image.tag=v2\]/],
  ['environments:\n  prod:\n    values: {a: 1}\nreleases: []', /^3: .*as in values: \[/],
  ['environments:\n  prod:\n    overrides: {}\nreleases: []', /^3: .*go under releases/],
  ['name: my shop\nreleases: []', /^1: name must be up to 63/],
])('%j is a mistake', (text, expected) => expect(mistakeIn(text)).toMatch(expected));

test("a chart's own templates, scripts and standard tags pass", () => {
  const values = { host: '{{ .Release.Name }}', script: 'echo $\u007bHOME}', arg: '$(POD)' };
  const text = `releases: [{name: a, values: [${JSON.stringify(values)}, {tag: !!str 1}]}]`;
  expect(optionsOf(text).values).toEqual([values, { tag: '1' }]);
});

test('an environment and its releases must exist', () => {
  const text = 'releases: [{name: web}]\nenvironments:\n  prod:\n    releases:\n      wbe: {}';
  expect(mistakeIn(text, { environment: 'prd' })).toMatch(/no environment "prd" \(choose one of prod/);
  expect(mistakeIn(text, { environment: 'prod' })).toMatch(/^5: there is no release wbe/);
});

test('a byte order mark, CRLF, anchors, empty keys and a final --- change nothing', () => {
  const text =
    'templates:\n  a: &a {wait: false}\ndefaults:\nreleases:\n- name: a\n  <<: *a\n  values:\n  needs:\n---\n';
  expect(optionsOf(`\ufeff${text.replaceAll('\n', '\r\n')}`).wait).toBe(false);
});

describe('settings', () => {
  const text = `
defaults: {values: [defaults.yaml], timeout: 1m, context: base, wait: legacy, releaseLabels: {a: "1", b: "1"}}
environments:
  prod:
    values: [prod.yaml]
    timeout: 2m
    context: prod
    releases: {web: {values: [/web-prod.yaml], version: "2"}}
releases:
- {name: web, values: [web.yaml, {a: 1}], timeout: 3m, version: "1", releaseLabels: {b: "2"}}
`;

  test("values add up with the environment's on top, and otherwise the most specific wins", () => {
    expect(load(text, { environment: 'prod' }).entries[0].member.context).toBe('prod');
    expect(optionsOf(text, { environment: 'prod' })).toMatchObject({
      values: ['env/defaults.yaml', 'env/web.yaml', { a: 1 }, 'env/prod.yaml', '/web-prod.yaml'],
      timeoutMs: 180_000,
      wait: 'legacy',
      labels: { a: '1', b: '2' },
      source: { version: '2', baseDir: 'env' },
    });
  });

  test('options for all releases win, and those that are not given change nothing', () => {
    const overrides = { wait: true, timeoutMs: undefined, values: [{ b: 2 }], source: { version: undefined } };
    expect(withOverrides(optionsOf(text), overrides)).toMatchObject({
      values: ['env/defaults.yaml', 'env/web.yaml', { a: 1 }, { b: 2 }],
      wait: true,
      timeoutMs: 180_000,
      source: { version: '1' },
    });
  });

  test('paths are relative to the file', () => {
    const release = '{name: a, setFile: ["k=a,b.txt"], patches: [p.yaml], caFile: ca.pem, postRenderer: ./run}';
    expect(optionsOf(`releases: [${release}]`)).toMatchObject({
      setFile: ['k=env/a\\,b.txt'],
      patches: ['env/p.yaml'],
      source: { caFile: 'env/ca.pem' },
      postRenderer: { command: `${process.cwd()}/env/run` },
    });
  });

  test("a variable's text stays text", () => {
    fc.assert(
      fc.property(fc.oneof(fc.string(), fc.constantFrom('a: b\nc: d', '{$env: HOME}', 'true', '*a')), (value) => {
        vi.stubEnv('DAVIT_TAG', value);
        expect(optionsOf('releases: [{name: a, values: [{tag: {$env: DAVIT_TAG}}]}]').values).toEqual([{ tag: value }]);
      }),
      { seed: 1, numRuns: 50 },
    );
  });
});

describe('selection', () => {
  const text = `
releases:
- {name: edge, needs: [api], labels: {tier: front}}
- {name: api, needs: [data/db, cache], values: [{a: {$env: DAVIT_UNSET}}]}
- {name: db, namespace: data}
- {name: cache, installed: false}
`;
  const chosen = (selection) => needsOf(select(load(text), selection));

  test('keeps the order across a release that is left out, whose variables are not needed', () => {
    const selection = { selectors: ['tier=front', 'namespace=data'] };
    expect(chosen(selection)).toEqual({ 'data/db': [], 'here/edge': ['data/db'] });
    expect(mistakeIn(text, selection)).toBeUndefined();
  });

  test('takes in what is needed, but no release that would be uninstalled', () => {
    expect(Object.keys(chosen({ selectors: ['name=edge'], includeNeeds: true }))).toEqual([
      'data/db',
      'here/api',
      'here/edge',
    ]);
  });

  test('refuses to match nothing, or to leave the given namespace', () => {
    expect(() => chosen({ selectors: ['tier=back'] })).toThrow('no release matches tier=back');
    expect(() => chosen({ confineTo: { namespace: 'here' } })).toThrow('puts release db in namespace data');
  });

  test('a bare name means the release in the same namespace', () => {
    const releases = '[{name: db, namespace: p}, {name: db, namespace: q}, {name: web, namespace: q, needs: [db]}]';
    expect(needsOf(load(`releases: ${releases}`).entries)['q/web']).toEqual(['q/db']);
  });

  test('every release comes after those that it needs', () => {
    fc.assert(
      fc.property(fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 12 }), (picks) => {
        const releases = picks.map((some, index) => ({
          name: `r${index}`,
          needs: index ? some.map((n) => `r${n % index}`) : [],
        }));
        const order = load(JSON.stringify({ releases: releases.toReversed() })).entries.map(
          ({ member }) => member.name,
        );
        for (const { name, needs } of releases)
          for (const need of needs) expect(order.indexOf(need)).toBeLessThan(order.indexOf(name));
      }),
      { seed: 1, numRuns: 30 },
    );
  });
});
