import { digObjects, type JsonObject } from '../../base/json.ts';
import { formatVersion, parseVersion } from '../../base/semver/index.ts';
import { decodeText } from '../../base/text.ts';
import { locatorOf } from '../../yaml/locate.ts';
import { readJson } from '../../yaml/read.ts';
import { type FieldPath, readMetadataFields } from '../metadata-fields.ts';
import type { ChartMetadata } from '../types.ts';
import { findingFrom, type LintFinding, type Severity } from './findings.ts';

const FILE = 'Chart.yaml';
const EMAIL = /^[^\s@<>]+@[^\s@<>]+\.[^\s@<>]+$/;

type Report = (severity: Severity, path: FieldPath, message: string, hint?: string) => void;

/** What is wrong with a Chart.yaml, beyond the first fault that stops it from loading. */
export function lintDefinition(data: Buffer): LintFinding[] {
  const findings: LintFinding[] = [];
  try {
    const text = decodeText(data, FILE);
    const fields = readMetadataFields({ text, file: FILE });
    const written = (readJson(text, FILE) ?? {}) as JsonObject;
    const locate = locatorOf(text, FILE);
    const report: Report = (severity, path, message, hint) => {
      const line = Object.hasOwn(written, path[0] ?? '') ? locate(path).line : undefined;
      findings.push({ severity, file: FILE, line, message, hint });
    };
    checkKeys(text, written, fields, report);
    checkVersions(fields, written, report);
    checkAddresses(fields, report);
    return findings;
  } catch (error) {
    return [findingFrom(error, FILE)];
  }
}

function checkKeys(text: string, written: JsonObject, fields: JsonObject, report: Report): void {
  const seen = new Set<string>();
  for (const [key] of text.matchAll(/^\w+(?=:\s)/gm)) {
    if (seen.has(key)) report('warning', [key], `${key} is given more than once`, 'only the last counts');
    seen.add(key);
  }

  function checkKnown(given: JsonObject, read: JsonObject | undefined, path: FieldPath): void {
    const known = Object.keys(read ?? {}).map((key) => key.toLowerCase());
    for (const [key, value] of Object.entries(given)) {
      if (!value || known.includes(key.toLowerCase())) continue;
      report('warning', [...path, key], `unknown field ${JSON.stringify(key)}`, 'data of your own goes in annotations');
    }
  }
  checkKnown(written, fields, []);
  for (const list of ['maintainers', 'dependencies']) {
    const read = digObjects(fields, list);
    for (const [index, item] of digObjects(written, list).entries()) checkKnown(item, read[index], [list, index]);
  }
}

function checkVersions(fields: Partial<ChartMetadata>, written: JsonObject, report: Report): void {
  const { apiVersion, version = '' } = fields;
  if (!apiVersion) report('error', ['apiVersion'], 'apiVersion is required', 'add the line apiVersion: v2');
  for (const key of apiVersion === 'v2' ? [] : (['type', 'dependencies'] as const)) {
    if (fields[key]?.length) report('error', [key], `${key} needs apiVersion: v2`);
  }
  for (const key of ['version', 'appVersion']) {
    if (key in written && typeof written[key] !== 'string') {
      report('error', [key], `${key} must be a string`, 'put it in quotes, or 1.10 is read as 1.1');
    }
  }
  const parsed = parseVersion(version);
  if (parsed && formatVersion(parsed) !== version) {
    report('warning', ['version'], `version ${version} is not strict SemVer 2`, `write ${formatVersion(parsed)}`);
  }
}

function checkAddresses({ maintainers = [], sources = [], icon }: Partial<ChartMetadata>, report: Report): void {
  for (const [index, { name, email, url }] of maintainers.entries()) {
    const path = ['maintainers', index];
    if (!name) report('error', path, 'each maintainer needs a name');
    if (email && !EMAIL.test(email)) report('error', [...path, 'email'], `${email} is not an e-mail address`);
    // Helm lets only this address go without a scheme.
    if (url && (/\s/.test(url) || !URL.canParse(url.includes('://') ? url : `https://${url}`))) {
      report('error', [...path, 'url'], `${url} is not a URL`);
    }
  }
  for (const [index, source] of sources.entries()) {
    if (!URL.canParse(source)) report('error', ['sources', index], `the source ${JSON.stringify(source)} is not a URL`);
  }
  if (!icon) report('info', ['icon'], 'icon is recommended');
  else if (!URL.canParse(icon)) report('error', ['icon'], `the icon ${JSON.stringify(icon)} is not a URL`);
}
