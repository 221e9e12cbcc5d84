import { type GoFunction, GoObject, type Value } from '../../base/value.ts';
import { formatValue } from '../../template/fmt/print.ts';

interface StructParts {
  fields: Readonly<Record<string, Value>>;
  methods?: Readonly<Record<string, () => Value>>;
  /** What `%v` shows, where that includes private fields. */
  printed?: readonly Value[];
  /** How a field is named in JSON. */
  keyOf?: (field: string) => string;
}

/** A struct of Helm's. Unlike a map, it makes a misspelt field an error. */
export class GoStruct extends GoObject {
  readonly goType: string;
  readonly kind: string;
  readonly #parts: StructParts;

  constructor(goType: string, parts: StructParts) {
    super();
    this.goType = goType;
    this.kind = goType.startsWith('*') ? 'ptr' : 'struct';
    this.#parts = parts;
  }

  member(name: string): Value | GoFunction | undefined {
    const { fields, methods = {} } = this.#parts;
    if (Object.hasOwn(fields, name)) return fields[name];
    return Object.hasOwn(methods, name) ? { params: [], call: methods[name] as () => Value } : undefined;
  }

  toText(): string {
    const { fields, printed = Object.values(fields) } = this.#parts;
    return `{${printed.map(formatValue).join(' ')}}`;
  }

  /** `String` has a pointer receiver, which an action finds and a function's copy of the struct lacks. */
  override toActionText(): string {
    return (this.#parts.methods?.String?.() as string | undefined) ?? this.toText();
  }

  toData(): Value {
    const { fields, keyOf = String } = this.#parts;
    return new Map(Object.entries(fields).map(([field, value]) => [keyOf(field), value]));
  }
}
