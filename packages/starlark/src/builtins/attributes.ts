import { allocate, SIZE } from '../budget';
import { fail } from '../errors';
import { Builtin, type Method, type Methods } from '../values/builtin';
import { Struct } from '../values/struct';
import { typeName, type Value } from '../values/value';
import { DICT_METHODS, LIST_METHODS, SET_METHODS } from './collection-methods';
import { BYTES_METHODS, STRING_METHODS } from './string-methods';

// Maps, so that no name reaches a JavaScript prototype.
const METHODS = new Map(
  Object.entries<Methods<never>>({
    string: STRING_METHODS,
    bytes: BYTES_METHODS,
    list: LIST_METHODS,
    dict: DICT_METHODS,
    set: SET_METHODS,
  }).map(([type, methods]) => [type, new Map(Object.entries(methods) as [string, Method<Value>][])]),
);

export function findAttribute(object: Value, name: string): Value | undefined {
  if (object instanceof Struct) return object.get(name);
  const method = METHODS.get(typeName(object))?.get(name);
  allocate(SIZE.element);
  return method && new Builtin(name, method.signature, method.run, object);
}

export function getAttribute(object: Value, name: string): Value {
  const value = findAttribute(object, name);
  return value === undefined ? fail(`${typeName(object)} has no .${name} field or method`) : value;
}

export function attributeNames(object: Value): string[] {
  return object instanceof Struct ? object.names() : [...(METHODS.get(typeName(object))?.keys() ?? [])].sort();
}
