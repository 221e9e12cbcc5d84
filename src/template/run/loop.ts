import { sortedKeys } from '../../base/go-string.ts';
import { GoInt, GoObject, type Value } from '../../base/value.ts';
import { checkBudget } from '../limits.ts';
import { typeOf } from '../reflect.ts';
import type { Operand } from '../syntax/program.ts';
import type { ValueUsage } from '../value-usage.ts';
import { Fault, type Frame, findVariable, type Loop } from './frame.ts';

/** What `range` will go through; undefined if that is nothing. */
export function startLoop(value: Operand, variables: number, usage: ValueUsage | undefined): Loop | undefined {
  if (value === undefined) return undefined;
  const over = value instanceof GoObject && value.underlying ? value.underlying() : value;
  const loop: Loop = { length: 0, next: 0, items: undefined, keys: undefined, over };
  if (Array.isArray(over)) {
    loop.items = over;
  } else if (over instanceof Map) {
    loop.keys = sortedKeys(over);
    loop.items = loop.keys.map((key) => over.get(key) as Value);
    if (usage) for (const key of loop.keys) usage.read(over, key);
  } else if (typeof over === 'bigint' || over instanceof GoInt) {
    if (variables > 1) throw new Fault("can't use an integer to iterate over more than one variable");
    loop.length = Number(typeof over === 'bigint' ? over : over.value);
  } else {
    const hint = typeof over === 'number' ? 'numbers from values files are floats; use int' : 'give it a list or a map';
    throw new Fault(`range can't iterate over a value of type ${typeOf(value)}`, hint);
  }
  if (loop.items) loop.length = loop.items.length;
  return loop.length > 0 ? loop : undefined;
}

/** Moves dot and the variables of the frame's innermost scope, a loop, to its next element if it has one. */
export function advanceLoop(frame: Frame, variables: readonly string[]): boolean {
  const loop = frame.scope.loop as Loop;
  if (loop.next >= loop.length) return false;
  checkBudget();
  const at = loop.next++;
  const { items, keys, over } = loop;
  const element = items ? items[at] : over instanceof GoInt ? new GoInt(at, over.goType) : BigInt(at);
  frame.scope.dot = element;
  if (variables.length > 1) findVariable(frame, variables[0] as string).value = keys ? keys[at] : new GoInt(at);
  if (variables.length > 0) findVariable(frame, variables[variables.length - 1] as string).value = element;
  return true;
}
