import { type Source, yamlError } from './errors.ts';

const FORBIDDEN = /[^\t\n\r -~\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

/** The text without its byte order mark, once it is known to hold only characters that YAML allows. */
export function sourceOf(raw: string, file: string): Source {
  const source = { text: raw[0] === '\ufeff' ? raw.slice(1) : raw, file };
  const offset = source.text.search(FORBIDDEN);
  if (offset < 0) return source;
  const code = source.text.charCodeAt(offset);
  const helm = 'yaml: control characters are not allowed';
  const hint = 'save the file with the UTF-8 encoding';
  if (code === 0) throw yamlError(source, offset, { message: 'the text has NUL bytes, as UTF-16 does', hint, helm });
  if (code >= 0xd800 && code <= 0xdfff) {
    throw yamlError(source, offset, {
      message: 'the text is not UTF-8',
      hint,
      helm: 'yaml: invalid leading UTF-8 octet',
    });
  }
  throw yamlError(source, offset, {
    message: `the text has the control character U+${code.toString(16).toUpperCase().padStart(4, '0')}`,
    hint: 'remove it, or write it as an escape within double quotes',
    helm,
  });
}
