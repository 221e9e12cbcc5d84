import { format } from '@cfworker/json-schema';
import { compileRegex } from '../../base/regex.ts';
import { recover } from '../../template/functions/define.ts';
import { parseUrl } from '../../template/functions/urls.ts';

type Check = (text: string) => boolean;

const HOST_LABEL = /^(?!-)[a-z\d-]{1,63}(?<!-)$/i;
const IPV4_PART = /^(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
const VERSION = /^(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:-([^+]*))?(?:\+(.*))?$/;
const IDENTIFIER = /^[a-z\d-]+$/i;

/** Replaces the validator's checks where Helm's differ. Helm's take whatever Go parses, and know fewer formats. */
export function useHelmFormats(): void {
  const isUri = unlessThrown((text) => parseUrl(text).scheme !== '');
  const isReference = unlessThrown((text) => !text.includes('\\') && Boolean(parseUrl(text)));
  const anything = (): boolean => true;
  Object.assign(format, {
    uri: isUri,
    iri: isUri,
    'uri-reference': isReference,
    'iri-reference': isReference,
    'uri-template': unlessThrown((text) => /^[^{}]*(?:\{[^{}]*\}[^{}]*)*$/.test(parseUrl(text).path)),
    regex: unlessThrown((text) => Boolean(compileRegex(text))),
    hostname: isHostname,
    ipv4: (text) => text.split('.').length === 4 && text.split('.').every((part) => IPV4_PART.test(part)),
    'date-time': (text) =>
      /^.{10}t/i.test(text) && format.date?.(text.slice(0, 10)) === true && format.time?.(text.slice(11)) === true,
    semver: isSemver,
    url: anything,
    'idn-email': anything,
    'idn-hostname': anything,
    'json-pointer-uri-fragment': anything,
  } satisfies Record<string, Check>);
}

function unlessThrown(check: Check): Check {
  return (text) =>
    recover(
      () => check(text),
      () => false,
    );
}

function isHostname(text: string): boolean {
  const name = text.replace(/\.$/, '');
  return name.length <= 253 && name.split('.').every((label) => HOST_LABEL.test(label));
}

function isSemver(text: string): boolean {
  const match = VERSION.exec(text);
  const [prerelease = [], build = []] = [match?.[1]?.split('.'), match?.[2]?.split('.')];
  return (
    match !== null &&
    [...prerelease, ...build].every((part) => IDENTIFIER.test(part)) &&
    !prerelease.some((part) => /^0\d+$/.test(part))
  );
}
