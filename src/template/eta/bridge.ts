import { type GoFunction, GoInt, GoObject, type Value, type ValueList, type ValueMap } from '../../base/value.ts';
import { convertArguments } from '../arguments.ts';
import { sprint } from '../fmt/index.ts';
import { checkDepth } from '../limits.ts';
import type { ValueUsage } from '../value-usage.ts';

/** A value in JSON. What JSON cannot say is a pair of a tag and a body. */
type Wire =
  | null
  | boolean
  | string
  | number
  | ['undefined']
  | ['number' | 'bigint', string]
  | ['handle' | 'function', number]
  | ['list', items: Wire[], methods?: [string, Wire][]]
  | ['map', [string, Wire][]];

export type Request =
  | ['data']
  | ['function', name: string]
  | ['partial', name: string, from: string]
  | ['keys' | 'text', handle: number]
  | ['get' | 'delete', handle: number, key: string]
  | ['set', handle: number, key: string, value: Wire]
  | ['call', callable: number, args: Wire[]];

export interface Surroundings {
  data: Value;
  usage: ValueUsage | undefined;
  findFunction(name: string): GoFunction | undefined;
  findPartial(name: string, from: string): string | undefined;
}

/** JavaScript has one type of number, so any argument may serve as any of Go's, as a constant does. */
const ALL_CONSTANT = -1;

/** Answers one running template. It can reach only the data and the functions that it was handed. */
export class Bridge {
  private readonly surroundings: Surroundings;
  private readonly objects: (ValueMap | GoObject)[] = [];
  private readonly handles = new Map<ValueMap | GoObject, number>();
  private readonly callables: ((args: Value[]) => Value)[] = [];

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  answer(request: Request): Wire {
    switch (request[0]) {
      case 'data':
        return this.encode(this.surroundings.data);
      case 'function': {
        const found = this.surroundings.findFunction(request[1]);
        return found ? this.callable(request[1], found) : ['undefined'];
      }
      case 'partial':
        return this.surroundings.findPartial(request[1], request[2]) ?? null;
      case 'get':
        return this.member(this.object(request[1]), String(request[2]));
      case 'keys':
        return ['list', this.keys(this.object(request[1]))];
      case 'text':
        this.surroundings.usage?.consume(this.object(request[1]));
        return sprint([this.object(request[1])]);
      case 'set':
        this.map(request[1]).set(String(request[2]), this.decode(request[3]));
        return true;
      case 'delete':
        this.map(request[1]).delete(request[2]);
        return true;
      case 'call':
        return this.encode(this.callables[Number(request[1])]?.(request[2].map((arg) => this.decode(arg))));
    }
  }

  private member(object: ValueMap | GoObject, key: string): Wire {
    if (object instanceof GoObject) {
      const found =
        key === 'toJSON' ? { params: [], rest: 'any' as const, call: () => object.toData() } : object.member(key);
      const isMethod = typeof found === 'object' && found !== null && 'call' in found;
      return isMethod ? this.callable(key, found) : this.encode(found);
    }
    const method = object.methods?.get(key);
    if (method) return this.method(object, key, method);
    this.surroundings.usage?.read(object, key);
    return this.encode(object.get(key));
  }

  private method(receiver: ValueMap | ValueList, name: string, method: GoFunction): Wire {
    this.surroundings.usage?.consume(receiver);
    return this.callable(name, { ...method, call: (...args) => method.call(receiver as never, ...args) });
  }

  /** Sorted, as Go's `range` gives them. */
  private keys(object: ValueMap | GoObject): string[] {
    return object instanceof Map ? [...object.keys()].sort() : [];
  }

  private callable(name: string, callee: GoFunction): Wire {
    const call = (args: Value[]): Value => {
      // As for a missing value in Go, an unset argument may stand for an empty map or list.
      const operands = args.map((arg) => arg ?? undefined);
      const result = callee.call(...convertArguments(name, callee, operands, ALL_CONSTANT));
      this.surroundings.usage?.noteCall(name, args, result);
      return result;
    };
    return ['function', this.callables.push(call) - 1];
  }

  private encode(value: Value | undefined, depth = 0): Wire {
    if (value === undefined) return ['undefined'];
    if (typeof value === 'number') return Number.isFinite(value) ? value : ['number', String(value)];
    if (typeof value === 'bigint')
      return Number.isSafeInteger(Number(value)) ? Number(value) : ['bigint', String(value)];
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof GoInt) return this.encode(value.value);
    checkDepth(depth);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.encode(item, depth + 1));
      return [
        'list',
        items,
        [...(value.methods ?? [])].map(([name, method]) => [name, this.method(value, name, method)]),
      ];
    }
    if (!this.handles.has(value)) this.handles.set(value, this.objects.push(value) - 1);
    return ['handle', this.handles.get(value) as number];
  }

  private decode(wire: Wire, depth = 0): Value {
    if (typeof wire === 'number') return Number.isSafeInteger(wire) ? new GoInt(wire) : wire;
    if (!Array.isArray(wire)) return typeof wire === 'object' ? null : wire;
    checkDepth(depth);
    switch (wire[0]) {
      case 'number':
        return Number(wire[1]);
      case 'bigint':
        return BigInt.asIntN(64, BigInt(wire[1]));
      case 'handle':
        return this.object(wire[1]);
      case 'list':
        return wire[1].map((item) => this.decode(item, depth + 1));
      case 'map':
        return new Map(wire[1].map(([key, item]) => [String(key), this.decode(item, depth + 1)]));
      default:
        return null;
    }
  }

  private object(handle: number): ValueMap | GoObject {
    const object = this.objects[Number(handle)];
    if (!object) throw new Error('no such object');
    return object;
  }

  private map(handle: number): ValueMap {
    const object = this.object(handle);
    if (!(object instanceof Map)) throw new Error(`a ${object.goType} cannot be changed`);
    return object;
  }
}
