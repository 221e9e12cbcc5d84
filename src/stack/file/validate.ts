import { type BaseIssue, safeParse } from 'valibot';
import { formatPosition } from '../../base/errors.ts';
import { dig, type JsonPathSteps } from '../../base/json.ts';
import { nearestKey } from '../../base/nearest-key.ts';
import type { StackDocument } from './document.ts';
import { type StackData, stackSchema } from './schema.ts';

const MOST_REPORTED = 10;

/** Keys that people bring from helmfile, from Helm or from the command line. */
const ADVICE = new Map([
  ['kubeContext', 'did you mean context?'],
  ['helmDefaults', 'did you mean defaults? davit import converts a helmfile.yaml'],
  ['repositories', "give a release the repository's URL as repo; davit import converts a helmfile.yaml"],
  ['secrets', 'list encrypted files under values'],
  ['atomic', 'did you mean rollbackOnFailure?'],
  ['allowDataLoss', 'consent is given for one run, with --allow-data-loss'],
  ['reuseValues', 'the file is the whole truth, so earlier values are never reused'],
  [
    'overrides',
    "an environment's settings for single releases go under releases, as in releases: {web: {wait: false}}",
  ],
  ['dependsOn', 'did you mean needs?'],
  ['enabled', 'did you mean installed?'],
  ['condition', "set installed: false for it under an environment's releases"],
  ['valuesFiles', 'did you mean values?'],
  ['noHooks', 'write hooks: false'],
  ['patch', 'did you mean patches?'],
]);

/** The right form of the keys whose form is often guessed otherwise. */
const FORMS = new Map([
  ['values', 'values: [values.yaml, {replicas: 2, tag: {$env: TAG}}]'],
  ['set', 'set: [image.tag=v2], or values: [{image: {tag: v2}}]'],
  ['setString', 'setString: [image.tag=2]'],
  ['patches', 'patches: [patch.yaml]'],
  ['needs', 'needs: [db, data/cache]'],
  ['labels', 'labels: {tier: front}'],
  ['timeout', 'timeout: 300s'],
  ['releases', 'releases: [{name: web, chart: ./web}]; in an environment, releases: {web: {values: [web.yaml]}}'],
  ['environments', 'environments: {production: {context: live, values: [production.yaml]}}'],
]);

interface Mistake {
  path: JsonPathSteps;
  message: string;
  hint?: string;
}

export function didYouMean(typed: string, known: readonly string[]): string | undefined {
  const nearest = nearestKey(typed, known);
  return nearest && `did you mean ${nearest}?`;
}

function nameOf(path: JsonPathSteps): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('');
}

function formAt(path: JsonPathSteps): string | undefined {
  const form = FORMS.get(String(path.findLast((step) => typeof step === 'string')));
  return form && `write it as in ${form}`;
}

/** It quotes no value, which could be a secret. */
function mistakeOf({ type, expected, input, message, path: given }: BaseIssue<unknown>): Mistake {
  const items = given ?? [];
  const path = items.map(({ key }) => key as string | number);
  const [key, parent] = [String(path.at(-1)), nameOf(path.slice(0, -1)) || 'the file'];
  const isList = Array.isArray(items.at(-1)?.input) && typeof path.at(-1) === 'string';
  if (type === 'strict_object' && isList) return { path: path.slice(0, -1), message: `${parent} must be a map` };
  if (expected === 'never') {
    const hint = ADVICE.get(key) ?? didYouMean(key, message.split(' ')) ?? `use ${message.replaceAll(' ', ', ')}`;
    return { path, message: `${parent} has an unknown key ${key}`, hint };
  }
  if (input === undefined) return { path, message: `${parent} needs the key ${key}` };
  const wantsQuotes = message === 'text' && ['number', 'boolean', 'bigint'].includes(typeof input);
  const hint = wantsQuotes ? 'put it in quotes' : input === null ? 'give it a value, or remove it' : formAt(path);
  return { path, message: `${nameOf(path) || 'the file'} must be ${message}`, hint };
}

/** To valibot a list is an object too. */
function listsAmongMaps(data: unknown): Mistake[] {
  const keysAt = (...path: JsonPathSteps): string[] => Object.keys(dig(data, ...path) ?? {});
  const environments = keysAt('environments').map((name) => ['environments', name]);
  const overrides = environments.flatMap((path) => keysAt(...path, 'releases').map((id) => [...path, 'releases', id]));
  const releases = keysAt('releases').map((index) => ['releases', Number(index)]);
  const layers = [['defaults'], ...environments, ...overrides, ...releases];
  const maps = [
    ['environments'],
    ...environments.map((path) => [...path, 'releases']),
    ...layers.flatMap((path) => [
      path,
      [...path, 'labels'],
      [...path, 'releaseLabels'],
      ...keysAt(...path, 'values').map((index) => [...path, 'values', Number(index)]),
    ]),
  ];
  return maps
    .filter((path) => Array.isArray(dig(data, ...path)))
    .map((path) => ({ path, message: `${nameOf(path)} must be a map, not a list`, hint: formAt(path) }));
}

/** Checks the form of the whole file, every environment included. */
export function validate(document: StackDocument): StackData {
  const { data } = document;
  if (data === null) throw document.mistake([], 'the file is empty', { hint: 'list the releases under releases' });
  const { issues = [] } = safeParse(stackSchema().schema, data);
  // A misspelt key is the cause of the one that is then missing.
  const ordered = issues.toSorted((a, b) => Number(b.expected === 'never') - Number(a.expected === 'never'));
  const [first, ...others] = [...listsAmongMaps(data), ...ordered.map(mistakeOf)];
  if (!first) return data as unknown as StackData;
  const details = others
    .slice(0, MOST_REPORTED)
    .map(({ path, message }) => `also ${formatPosition(document.at(path))}: ${message}`);
  throw document.mistake(first.path, first.message, { hint: first.hint, details });
}
