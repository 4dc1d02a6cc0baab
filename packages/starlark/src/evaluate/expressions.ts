import { getAttribute } from '../builtins/attributes';
import { fail } from '../errors';
import { binaryOperation, unary } from '../operators/binary';
import { getItem, getSlice } from '../operators/subscript';
import type { Expression, ExpressionOf, Name } from '../syntax/ast';
import { truth } from '../values/iterate';
import { briefRepr } from '../values/repr';
import { Dict } from '../values/table';
import { List, Tuple, type Value } from '../values/value';
import { compileComprehension } from './comprehensions';
import type { Evaluate, Frame } from './frame';
import { compileCall, compileFunction } from './functions';
import type { Scope } from './scope';

/** Resolves the names in an expression and turns it into a closure, which runs far faster than a walk of the tree. */
export function compileExpression(node: Expression, scope: Scope): Evaluate {
  return scope.node(node.at, () => compileKind(node, scope));
}

function compileKind(node: Expression, scope: Scope): Evaluate {
  const compile = (child?: Expression): Evaluate => (child ? compileExpression(child, scope) : () => null);
  const withOne = (child: Expression, operation: (value: Value) => Value): Evaluate => {
    const operand = compile(child);
    return (frame) => {
      const value = operand(frame);
      frame.at = node.at;
      return operation(value);
    };
  };
  const withTwo = (first: Expression, second: Expression, operation: (a: Value, b: Value) => Value): Evaluate => {
    const [left, right] = [compile(first), compile(second)];
    return (frame) => {
      const a = left(frame);
      const b = right(frame);
      frame.at = node.at;
      return operation(a, b);
    };
  };

  switch (node.kind) {
    case 'literal':
      return () => node.value;
    case 'name':
      return compileName(node, scope);
    case 'list':
    case 'tuple': {
      const items = node.items.map(compile);
      const Sequence = node.kind === 'list' ? List : Tuple;
      return (frame) => new Sequence(items.map((item) => item(frame)));
    }
    case 'dict':
      return compileDict(node, scope);
    case 'comprehension':
      return compileComprehension(node, scope);
    case 'unary':
      return withOne(node.operand, (value) => unary(node.operator, value));
    case 'binary': {
      const { operator } = node;
      if (operator !== 'and' && operator !== 'or') return withTwo(node.left, node.right, binaryOperation(operator));
      const [left, right, decisive] = [compile(node.left), compile(node.right), operator === 'or'];
      return (frame) => {
        const value = left(frame);
        return truth(value) === decisive ? value : right(frame);
      };
    }
    case 'conditional': {
      const [whenTrue, condition, whenFalse] = [
        compile(node.whenTrue),
        compile(node.condition),
        compile(node.whenFalse),
      ];
      return (frame) => (truth(condition(frame)) ? whenTrue(frame) : whenFalse(frame));
    }
    case 'attribute':
      return withOne(node.object, (object) => getAttribute(object, node.name));
    case 'index':
      return withTwo(node.object, node.index, getItem);
    case 'slice': {
      const parts = [node.object, node.start, node.stop, node.step].map(compile);
      return (frame) => {
        const [object = null, start = null, stop = null, step = null] = parts.map((part) => part(frame));
        frame.at = node.at;
        return getSlice(object, start, stop, step);
      };
    }
    case 'call':
      return compileCall(node, scope);
    case 'function':
      return compileFunction(node.definition, scope);
  }
}

function compileName(node: Name, scope: Scope): Evaluate {
  const binding = scope.resolve(node);
  if (binding.kind === 'constant') return () => binding.value;
  const { hops, index, isGlobal } = binding;
  return (frame) => {
    let owner = frame;
    for (let hop = 0; hop < hops; hop++) owner = owner.parent as Frame;
    const value = owner.read(index);
    if (value !== undefined) return value;
    frame.at = node.at;
    return fail(`${isGlobal ? 'global' : 'local'} variable ${node.name} referenced before assignment`);
  };
}

function compileDict(node: ExpressionOf<'dict'>, scope: Scope): Evaluate {
  const entries = node.entries.map(({ key, value }) => ({
    at: key.at,
    key: compileExpression(key, scope),
    value: compileExpression(value, scope),
  }));
  return (frame) => {
    const dict = new Dict();
    for (const entry of entries) {
      const key = entry.key(frame);
      const value = entry.value(frame);
      const { size } = dict;
      frame.at = entry.at;
      dict.set(key, value);
      if (dict.size === size) fail(`duplicate key: ${briefRepr(key)}`);
    }
    return dict;
  };
}
