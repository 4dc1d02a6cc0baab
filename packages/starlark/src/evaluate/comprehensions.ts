import { spend } from '../budget';
import type { Clause, ExpressionOf } from '../syntax/ast';
import { loop, truth } from '../values/iterate';
import { Dict } from '../values/table';
import { List } from '../values/value';
import { compileTarget } from './assignments';
import { compileExpression } from './expressions';
import type { Evaluate, Frame } from './frame';
import type { Scope } from './scope';

type Produce = (frame: Frame, result: List | Dict) => void;

export function compileComprehension(node: ExpressionOf<'comprehension'>, scope: Scope): Evaluate {
  const [first] = node.clauses as [Clause & { kind: 'for' }];
  // Only the first iterable is outside the scope of the loop variables.
  const outermost = compileExpression(first.iterable, scope);

  function compileFrom(index: number): Produce {
    const clause = node.clauses[index];
    if (!clause) return compileElement(node, scope);
    if (clause.kind === 'if') {
      const condition = compileExpression(clause.condition, scope);
      const rest = scope.node(clause.at, () => compileFrom(index + 1));
      return (frame, result) => {
        if (truth(condition(frame))) rest(frame, result);
      };
    }
    const iterable = index === 0 ? outermost : compileExpression(clause.iterable, scope);
    const [[assign, rest], steps] = scope.priced(() =>
      scope.node(clause.at, () => [compileTarget(clause.target, scope), compileFrom(index + 1)] as const),
    );
    return (frame, result) => {
      const items = iterable(frame);
      frame.at = clause.at;
      loop(items, (item) => {
        spend(steps);
        assign(frame, item);
        rest(frame, result);
      });
    };
  }

  const produce = scope.inBlock(() => {
    for (const clause of node.clauses) if (clause.kind === 'for') scope.declareTarget(clause.target);
    return compileFrom(0);
  });
  return (frame) => {
    const result = node.key ? new Dict() : new List([]);
    produce(frame, result);
    return result;
  };
}

function compileElement(node: ExpressionOf<'comprehension'>, scope: Scope): Produce {
  const evaluateKey = node.key && compileExpression(node.key, scope);
  const evaluateValue = compileExpression(node.value, scope);
  return (frame, result) => {
    const key = evaluateKey ? evaluateKey(frame) : null;
    const value = evaluateValue(frame);
    frame.at = node.at;
    if (result instanceof List) result.append(value);
    else result.set(key, value);
  };
}
