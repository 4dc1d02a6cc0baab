import { fail, reject } from '../errors';
import { calculateInPlace } from '../operators/binary';
import { getItem, setItem } from '../operators/subscript';
import type { Expression, StatementOf } from '../syntax/ast';
import { collect, isIterable, lengthOf } from '../values/iterate';
import { isSequence, typeName, type Value } from '../values/value';
import { compileExpression } from './expressions';
import type { Assign, Execute } from './frame';
import type { Scope } from './scope';

export function compileTarget(target: Expression, scope: Scope): Assign {
  return scope.node<Assign>(target.at, () => {
    switch (target.kind) {
      case 'name': {
        const index = scope.slotToAssign(target.name);
        return (frame, value) => {
          frame.slots[index] = value;
        };
      }
      case 'index': {
        const [object, index] = [compileExpression(target.object, scope), compileExpression(target.index, scope)];
        return (frame, value) => {
          const container = object(frame);
          const key = index(frame);
          frame.at = target.at;
          setItem(container, key, value);
        };
      }
      case 'attribute': {
        const object = compileExpression(target.object, scope);
        return (frame) => {
          const type = typeName(object(frame));
          frame.at = target.at;
          fail(`can't assign to .${target.name} field of ${type}`);
        };
      }
      case 'list':
      case 'tuple': {
        const targets = target.items.map((item) => compileTarget(item, scope));
        return (frame, value) => {
          frame.at = target.at;
          const items = unpack(value, targets.length);
          for (const [index, assign] of targets.entries()) assign(frame, items[index] ?? null);
        };
      }
      default:
        return reject(target.at, `can't assign to a ${target.kind} expression`);
    }
  });
}

function unpack(value: Value, wanted: number): Value[] {
  if (!isIterable(value)) fail(`got ${typeName(value)} in sequence assignment`);
  const length = lengthOf(value) ?? collect(value).length;
  if (length !== wanted)
    fail(`too ${length > wanted ? 'many' : 'few'} values to unpack (got ${length}, want ${wanted})`);
  return isSequence(value) ? value.items.slice() : collect(value);
}

/** An augmented assignment, which evaluates the parts of its target only once. */
export function compileUpdate({ at, operator, target, value }: StatementOf<'update'>, scope: Scope): Execute {
  if (target.kind === 'list' || target.kind === 'tuple') {
    reject(target.at, `can't use a ${target.kind} expression in augmented assignment`);
  }
  const operand = compileExpression(value, scope);
  if (target.kind === 'index') {
    const [object, index] = [compileExpression(target.object, scope), compileExpression(target.index, scope)];
    return (frame) => {
      const container = object(frame);
      const key = index(frame);
      frame.at = target.at;
      const left = getItem(container, key);
      const right = operand(frame);
      frame.at = at;
      setItem(container, key, calculateInPlace(operator, left, right));
    };
  }
  const assign = compileTarget(target, scope);
  const current = compileExpression(target, scope);
  const textSlot = target.kind === 'name' && operator === '+' ? scope.slotToAssign(target.name) : undefined;
  return (frame) => {
    const text = textSlot === undefined ? undefined : frame.peekText(textSlot);
    const left = text ?? current(frame);
    const right = operand(frame);
    frame.at = at;
    if (textSlot !== undefined && text !== undefined && typeof right === 'string')
      frame.appendText(textSlot, text, right);
    else assign(frame, calculateInPlace(operator, left, right));
  };
}
