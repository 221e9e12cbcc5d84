import { expect, test } from 'vitest';
import { cloneValue, valueFromJson, valueToJson } from '../../src/base/value-json.ts';

test('whole numbers become the type asked for', () => {
  expect(valueFromJson([1, 1.5, 2n ** 60n], 'int64')).toEqual([1n, 1.5, 2n ** 60n]);
  expect(valueFromJson([1, 2n ** 60n], 'float64')).toEqual([1, 2 ** 60]);
});

test('JSON survives the round trip, with __proto__ as an ordinary key', () => {
  const text = '{"__proto__":{"a":[1,null,"x"]},"constructor":true}';
  expect(JSON.stringify(valueToJson(valueFromJson(JSON.parse(text), 'int64')))).toBe(text);
});

test('a clone keeps Go types and shares no collection', () => {
  const list = Object.assign(['a'], { goType: '[]string' });
  const copy = cloneValue(new Map([['list', list]])).get('list');
  expect(copy).toEqual(list);
  expect(copy.goType).toBe('[]string');
  expect(copy).not.toBe(list);
});

test('a map that contains itself is refused', () => {
  const map = new Map();
  map.set('self', map);
  expect(() => cloneValue(map)).toThrow('contains itself');
  expect(() => valueToJson(map)).toThrow('contains itself');
});
