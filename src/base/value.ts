/**
 * A value as a Go template sees it.
 *
 * `number` is float64, `bigint` is int64 and `GoInt` is int. A string holds a byte that is not part of valid UTF-8
 * as the lone surrogate U+DC00 + byte, so that binary data survives.
 */
export type Value = null | boolean | string | number | bigint | GoInt | ValueList | ValueMap | GoObject;

/** `[]interface {}`, unless `goType` names another slice type such as `[]string`. */
export interface ValueList extends Array<Value> {
  goType?: string;
  /** A nil slice: empty, but `null` in JSON and YAML. */
  isNil?: boolean;
  methods?: MethodTable;
}

/** `map[string]interface {}`, unless `goType` names another map type such as `map[string]string`. */
export interface ValueMap extends Map<string, Value> {
  goType?: string;
  /** A nil map: empty, but `null` in JSON and YAML. */
  isNil?: boolean;
  /** A method hides a key of the same name from `.Name`, but not from `index`. */
  methods?: MethodTable;
}

/** The methods of a named map or slice type. Each `call` gets the receiver first; `params` leaves it out. */
export type MethodTable = ReadonlyMap<string, GoFunction>;

export class GoInt {
  readonly value: bigint;
  /** `int`, or another integer type that is not int64, such as `uint64`. */
  readonly goType: string;

  constructor(value: bigint | number, goType = 'int') {
    this.value = BigInt(value);
    this.goType = goType;
  }
}

/** The Go type of a parameter. The engine checks each argument against it, as text/template does. */
export type ParamType =
  'any' | 'string' | 'bool' | 'int' | 'int64' | 'uint32' | 'float64' | 'map' | 'list' | { goType: string };

/** A function or method. `int` and `uint32` arguments arrive as `number`, all others as they are. */
export interface GoFunction {
  params: readonly ParamType[];
  /** The type of any further arguments. */
  rest?: ParamType;
  /** Throws an `Error` where Go returns one or panics. */
  call: (...args: never[]) => Value;
}

/** Any other Go value: a struct, a time, a version. */
export abstract class GoObject {
  /** As `%T` prints it. */
  abstract readonly goType: string;
  /** As `kindOf` gives it. */
  abstract readonly kind: string;
  /** A field's value, a method, or undefined if the type has neither by that name. */
  abstract member(name: string): Value | GoFunction | undefined;
  /** As `%v` prints it. */
  abstract toText(): string;
  /** As encoding/json marshals it; a struct's keys keep their order. */
  abstract toData(): Value;
  /** What `{{ }}` prints, where that is not `%v`: only an action finds a `String` method with a pointer receiver. */
  toActionText?(): string;
  /** For a named basic type such as `time.Month`, the plain value, which comparisons and `%d` use. */
  underlying?(): Value;
}

/** `[]byte`, such as the content of a chart's file. */
export class GoBytes extends GoObject {
  readonly goType = '[]uint8';
  readonly kind = 'slice';
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    super();
    this.bytes = bytes;
  }

  member(): undefined {
    return undefined;
  }

  toText(): string {
    return `[${this.bytes.join(' ')}]`;
  }

  toData(): Value {
    return Buffer.from(this.bytes).toString('base64');
  }

  override underlying(): ValueList {
    return Array.from(this.bytes, (byte) => new GoInt(byte, 'uint8'));
  }
}
