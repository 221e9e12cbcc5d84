import type { GoFunction, Value, ValueList, ValueMap } from '../../base/value.ts';
import { helmWording, readValue } from '../../yaml/read.ts';
import { writeYaml, writeYamlPretty } from '../../yaml/write.ts';
import { checkStringLength } from '../limits.ts';
import { typeOf } from '../reflect.ts';
import { type FunctionTable, fixed, recover, withMustForms } from './define.ts';
import { readJson } from './formats/json-read.ts';
import { writeJson } from './formats/json-write.ts';
import { readToml } from './formats/toml-read.ts';
import { writeToml } from './formats/toml-write.ts';
import { trimSuffix } from './strings.ts';

export const FORMAT_FUNCTIONS: FunctionTable = {
  toYaml: emptyOnError(toYaml),
  mustToYaml: fixed(['any'], toYaml),
  toYamlPretty: emptyOnError((value) => trimSuffix('\n', writeYamlPretty(value))),
  fromYaml: fixed(['string'], (text: string): ValueMap => recover(() => fromYaml(text, new Map()), errorMap)),
  fromYamlArray: fixed(
    ['string'],
    (text: string): ValueList => recover(() => fromYaml<ValueList>(text, []), errorList),
  ),

  toJson: emptyOnError(toJson),
  mustToJson: fixed(['any'], toJson),
  toPrettyJson: emptyOnError(toPrettyJson),
  mustToPrettyJson: fixed(['any'], toPrettyJson),
  ...withMustForms({
    toRawJson: fixed(['any'], (value: Value): string => writeJson(value, { indent: '', escapeHtml: false })),
  }),
  fromJson: fixed(['string'], (text: string): ValueMap => recover(() => fromJson(text, new Map()), errorMap)),
  fromJsonArray: fixed(
    ['string'],
    (text: string): ValueList => recover(() => fromJson<ValueList>(text, []), errorList),
  ),
  mustFromJson: fixed(['string'], (text: string): Value => {
    const { value, overflow } = readJson(text);
    if (overflow) throw new Error(overflow);
    return value;
  }),

  toToml: fixed(['any'], (value: Value): string =>
    recover(
      () => writeToml(value),
      (error) => {
        // On nil, Helm panics instead of returning an error.
        if (value === null) throw error;
        return error.message;
      },
    ),
  ),
  mustToToml: fixed(['any'], writeToml),
  fromToml: fixed(['string'], (text: string): ValueMap => recover(() => readToml(text), errorMap)),
};

function emptyOnError(write: (value: Value) => string): GoFunction {
  return fixed(['any'], (value: Value): string =>
    recover(
      () => write(value),
      () => '',
    ),
  );
}

function errorMap(error: Error): ValueMap {
  return new Map([['Error', error.message]]);
}

function errorList(error: Error): ValueList {
  return [error.message];
}

function toYaml(value: Value): string {
  const text = recover(
    () => writeYaml(value),
    (error) => {
      // The engine adds the template's position only to a plain error.
      throw new Error(error.message);
    },
  );
  checkStringLength(text.length);
  return trimSuffix('\n', text);
}

function toJson(value: Value): string {
  return writeJson(value, { indent: '', escapeHtml: true });
}

function toPrettyJson(value: Value): string {
  return writeJson(value, { indent: '  ', escapeHtml: true });
}

/** `empty` is the result for a null document, and gives the type that any other must have. */
function fromYaml<T extends ValueMap | ValueList>(text: string, empty: T): T {
  const value = recover(
    () => readValue(text),
    (error) => {
      throw new Error(helmWording(error));
    },
  );
  return needTypeOf(empty, value ?? empty, 'error unmarshaling JSON: while decoding JSON: ');
}

function fromJson<T extends ValueMap | ValueList>(text: string, empty: T): T {
  const { value, overflow } = readJson(text);
  const result = needTypeOf(empty, value ?? (overflow ? 0 : Object.assign(empty, { isNil: true })), '');
  if (!overflow) return result;
  if (!(result instanceof Map)) throw new Error(overflow);
  result.set('Error', overflow);
  return result;
}

function needTypeOf<T extends ValueMap | ValueList>(model: T, value: Value, prefix: string): T {
  if (typeOf(value) === typeOf(model)) return value as T;
  const found = Array.isArray(value) ? 'array' : typeof value === 'boolean' ? 'bool' : typeof value;
  throw new Error(`${prefix}json: cannot unmarshal ${found} into Go value of type ${typeOf(model)}`);
}
