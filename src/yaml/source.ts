import { type Source, yamlError } from './errors.ts';

const FORBIDDEN = /[^\t\n -~\x85\xa0-\ufffd]/;
/** Most texts have none of these, so one search is enough. */
const NOTABLE = /[^\t\n -~\xa0-\ud7ff]/;

/** The text with LF line ends and no byte order mark. Refuses characters that YAML does not allow. */
export function sourceOf(raw: string, file: string): Source {
  if (!NOTABLE.test(raw)) return { text: raw, file };
  const text = raw[0] === '\ufeff' ? raw.slice(1) : raw;
  const source = { text: text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text, file };
  const offset = source.text.search(source.text.isWellFormed() ? FORBIDDEN : /\p{Surrogate}/u);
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
