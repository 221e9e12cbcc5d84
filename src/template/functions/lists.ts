import { memoize } from '../../base/collections.ts';
import { compareStrings } from '../../base/go-string.ts';
import { GoInt, type Value, type ValueList } from '../../base/value.ts';
import { checkBudget, checkListLength } from '../limits.ts';
import { deepEqual, isTrue, kindOf } from '../reflect.ts';
import { toInt64, toText } from './cast.ts';
import { type FunctionTable, fixed, variadic, withMustForms } from './define.ts';
import { itemsOf, nilIfEmpty, stringList, typedList } from './go-types.ts';
import { toStrings } from './strings.ts';

const list = variadic([], 'any', (...items: Value[]): ValueList => items);
const append = fixed(['any', 'any'], (items: Value, item: Value): ValueList => concat(items, [item]));

export const LIST_FUNCTIONS: FunctionTable = {
  list,
  tuple: list,
  concat: variadic([], 'any', concat),
  sortAlpha: fixed(
    ['any'],
    (items: Value): ValueList =>
      itemsOf(items) ? (toStrings(items) as string[]).sort(compareStrings) : stringList([toText(items)]),
  ),
  ...withMustForms({
    append,
    push: append,
    prepend: fixed(['any', 'any'], (items: Value, item: Value): ValueList => concat([item], items)),
    first: fixed(['any'], (items: Value): Value => needList(items)[0] ?? null),
    last: fixed(['any'], (items: Value): Value => needList(items).at(-1) ?? null),
    rest: fixed(['any'], (items: Value): ValueList => dropOne(needList(items), 1, undefined)),
    initial: fixed(['any'], (items: Value): ValueList => dropOne(needList(items), 0, -1)),
    reverse: fixed(['any'], (items: Value): ValueList => needList(items).toReversed()),
    compact: fixed(['any'], (items: Value): ValueList => needList(items).filter(isTrue)),
    uniq: fixed(['any'], unique),
    without: variadic(
      ['any'],
      'any',
      (items: Value, ...unwanted: Value[]): ValueList => needList(items).filter((item) => !includes(unwanted, item)),
    ),
    has: fixed(
      ['any', 'any'],
      (item: Value, items: Value): boolean => items !== null && includes(needList(items), item),
    ),
    slice: variadic(['any'], 'any', slice),
    chunk: fixed(['int', 'any'], chunk),
  }),
};

function needList(value: Value): ValueList {
  const items = itemsOf(value);
  if (!items)
    throw new Error(`expected a list, but got ${value === null ? 'nil' : `a value of kind ${kindOf(value)}`}`);
  return items;
}

function concat(...values: Value[]): ValueList {
  const lists = values.map(needList);
  checkListLength(lists.reduce((length, items) => length + items.length, 0));
  return nilIfEmpty(([] as ValueList).concat(...lists));
}

function dropOne(items: ValueList, start: number, end: number | undefined): ValueList {
  return items.length === 0 ? nilIfEmpty([]) : items.slice(start, end);
}

function includes(items: readonly Value[], wanted: Value): boolean {
  return items.some((item) => deepEqual(item, wanted));
}

function unique(value: Value): ValueList {
  const scalars = new Set<Value>();
  const lookalikes = memoize((_sketch: string): Value[] => []);
  return needList(value).filter((item) => {
    if (typeof item !== 'object' && !Number.isNaN(item)) return !scalars.has(item) && scalars.add(item);
    checkBudget();
    const others = lookalikes(sketchOf(item));
    return !includes(others, item) && others.push(item);
  });
}

/** Equal values have the same sketch, and others seldom do. It leaves out deep levels, so a cycle does no harm. */
function sketchOf(value: Value, levels = 4): string {
  if (typeof value !== 'object') return String(value);
  if (value instanceof GoInt) return String(value.value);
  if (levels === 0 || !(value instanceof Map || Array.isArray(value))) return '';
  checkBudget();
  const members = [...value.entries()].map(([key, member]) => `${key}:${sketchOf(member, levels - 1)}`);
  return members.sort().join();
}

function slice(value: Value, ...bounds: Value[]): Value {
  const items = needList(value);
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.map((bound) => Number(toInt64(bound)));
  if (start < 0 || end < start || end > items.length) {
    throw new Error(`slice index out of bounds: [${start}:${end}] of ${items.length} items`);
  }
  return Object.assign(items.slice(start, end), { goType: items.goType, methods: items.methods });
}

function chunk(size: number, value: Value): ValueList {
  const items = needList(value);
  const count = Math.floor((items.length - 1) / size) + 1;
  if (!(count === 0 || (size > 0 && count > 0))) throw new Error(`cannot make chunks of ${size} items`);
  return typedList(
    '[][]interface {}',
    Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size)),
  );
}
