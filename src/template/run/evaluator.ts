import { type GoFunction, GoInt, GoObject, type Value, type ValueMap } from '../../base/value.ts';
import { convertArguments } from '../arguments.ts';
import { missingElement } from '../builtins/collections.ts';
import { checkBudget, checkListLength, checkStringLength } from '../limits.ts';
import { isTrue, typeOf } from '../reflect.ts';
import type { Arguments, CallStep, Operand, ReadStep, Step } from '../syntax/program.ts';
import type { ValueUsage } from '../value-usage.ts';
import { Fault, type Frame, findVariable, pushScope } from './frame.ts';

/** Runs pipelines on a stack of operands. */
export class Evaluator {
  readonly stack: Operand[] = [];
  /** The last key that the current statement found unset, to explain an error with. */
  unsetIn: ValueMap | undefined;
  unsetKey = '';
  private readonly usage: ValueUsage | undefined;

  constructor(usage: ValueUsage | undefined) {
    this.usage = usage;
  }

  /**
   * Goes on with the frame's pipeline until its result is on the stack, or until a step enters another template.
   * That step is returned, and the caller pushes its result before it calls again.
   */
  run(frame: Frame, steps: readonly Step[]): CallStep | undefined {
    const { stack } = this;
    if (frame.step === 0) this.unsetIn = undefined;
    while (frame.step < steps.length) {
      const step = steps[frame.step++] as Step;
      switch (step.kind) {
        case 'read':
          stack.push(this.read(frame, step));
          break;
        case 'constant':
          stack.push(step.value);
          break;
        case 'call':
          stack.push(this.call(step) ?? undefined);
          break;
        case 'enter':
          return step;
        case 'decide': {
          const value = stack.pop();
          if (step.when !== 'always' && step.when !== isTrue(value)) break;
          if (step.piped) stack.pop();
          stack.push(value ?? undefined);
          frame.step = step.end;
          break;
        }
        case 'declare':
          pushScope(frame, frame.scope.dot, step.name, stack[stack.length - 1]);
          break;
        case 'assign':
          findVariable(frame, step.name).value = stack[stack.length - 1];
          break;
        case 'fail':
          throw new Fault(step.message);
      }
    }
    return undefined;
  }

  /** Takes a call's arguments off the stack. */
  argumentsOf({ name, callee, args }: CallStep): never[] {
    return convertArguments(name, callee, this.take(args), args.constants);
  }

  private take({ count, piped }: Arguments): Operand[] {
    const args = this.stack.splice(this.stack.length - count, count);
    if (piped) args.push(this.stack.pop());
    return args;
  }

  private call(step: CallStep): Value {
    const args = this.argumentsOf(step);
    const result = checked(step.callee.call(...args));
    this.usage?.noteCall(step.name, args, result);
    return result;
  }

  private read(frame: Frame, { from, fields, args, endsCommand }: ReadStep): Operand {
    const { stack } = this;
    let value: Operand;
    if (from === '.') value = frame.scope.dot;
    else if (from) value = findVariable(frame, from).value;
    else value = stack.splice(stack.length - 1 - (args?.count ?? 0), 1)[0];

    const given = args && this.take(args);
    for (let at = 0; at < fields.length && value !== undefined; at++) {
      value = this.field(
        value,
        fields[at] as string,
        at === fields.length - 1 ? given : undefined,
        args?.constants ?? 0,
      );
    }
    return endsCommand ? (value ?? undefined) : value;
  }

  private field(receiver: Value, name: string, given: Operand[] | undefined, constants: number): Value {
    let member: Value | undefined;
    if (receiver instanceof Map || Array.isArray(receiver)) {
      const method = receiver.methods?.get(name);
      if (method) {
        this.usage?.consume(receiver);
        return checked(method.call(receiver as never, ...convertArguments(name, method, given ?? [], constants)));
      }
      if (receiver instanceof Map) member = this.element(receiver, name);
    } else if (receiver instanceof GoObject) {
      const found = receiver.member(name);
      if (isFunction(found)) return checked(found.call(...convertArguments(name, found, given ?? [], constants)));
      member = found;
    }
    if (member === undefined) throw noSuchField(receiver, name);
    if (given) throw new Fault(`${name} is not a method but has arguments`, 'a function or a | may be missing');
    return member;
  }

  private element(map: ValueMap, key: string): Value {
    this.usage?.read(map, key);
    const value = map.get(key);
    if (value !== undefined && value !== null) return value;
    this.unsetIn = map;
    this.unsetKey = key;
    return missingElement(map);
  }
}

function isFunction(member: Value | GoFunction | undefined): member is GoFunction {
  if (typeof member !== 'object' || member === null) return false;
  return !(member instanceof Map || Array.isArray(member) || member instanceof GoInt || member instanceof GoObject);
}

function checked(result: Value): Value {
  if (typeof result === 'string') checkStringLength(result.length);
  else if (Array.isArray(result)) checkListLength(result.length);
  checkBudget();
  return result;
}

function noSuchField(receiver: Value, name: string): Fault {
  if (receiver === null) return new Fault(`nil pointer evaluating interface {}.${name}`, undefined, true);
  const hint = /^(?:Values|Release|Chart|Files|Capabilities|Template)$/.test(name)
    ? `range and with change the dot; $.${name} reads from the top`
    : `the value before .${name} is not a map, or the name is misspelt`;
  return new Fault(`can't evaluate field ${name} in type ${typeOf(receiver)}`, hint);
}
