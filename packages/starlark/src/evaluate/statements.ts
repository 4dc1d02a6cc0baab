import { spend } from '../budget';
import { fail, reject } from '../errors';
import type { Statement, StatementOf } from '../syntax/ast';
import { loop, truth } from '../values/iterate';
import { compileTarget, compileUpdate } from './assignments';
import { compileExpression } from './expressions';
import type { Execute } from './frame';
import type { Scope } from './scope';

export function compileBlock(statements: readonly Statement[], scope: Scope): Execute {
  const compiled = statements.map((statement) => {
    const [execute, steps] = scope.priced(() => scope.node(statement.at, () => compileStatement(statement, scope)));
    return { at: statement.at, execute, steps };
  });
  return (frame) => {
    for (const { at, execute, steps } of compiled) {
      frame.at = at;
      spend(steps);
      const jump = execute(frame);
      if (jump) return jump;
    }
    return undefined;
  };
}

function compileStatement(node: Statement, scope: Scope): Execute {
  switch (node.kind) {
    case 'pass':
      return () => undefined;
    case 'break':
    case 'continue': {
      const { kind } = node;
      return scope.loopDepth > 0 ? () => kind : reject(node.at, `${kind} not in a loop`);
    }
    case 'return': {
      if (!scope.parent) reject(node.at, 'return statement not within a function');
      const value = compileExpression(node.value, scope);
      return (frame) => ({ returned: value(frame) });
    }
    case 'expression': {
      const value = compileExpression(node.value, scope);
      return (frame) => void value(frame);
    }
    case 'assign': {
      const value = compileExpression(node.value, scope);
      const assign = compileTarget(node.target, scope);
      return (frame) => void assign(frame, value(frame));
    }
    case 'update':
      return compileUpdate(node, scope);
    case 'if':
      return compileIf(node, scope);
    case 'for':
      return compileFor(node, scope);
    case 'while':
      return compileWhile(node, scope);
    case 'load':
      return compileLoad(node, scope);
  }
}

function compileIf(node: StatementOf<'if'>, scope: Scope): Execute {
  const branches = node.branches.map(({ condition, body }) => ({
    condition: compileExpression(condition, scope),
    body: compileBlock(body, scope),
  }));
  const otherwise = compileBlock(node.otherwise, scope);
  return (frame) => {
    for (const { condition, body } of branches) if (truth(condition(frame))) return body(frame);
    return otherwise(frame);
  };
}

/** The result jumps only to leave the loop. */
function compileLoopBody(statements: readonly Statement[], scope: Scope): Execute {
  scope.loopDepth++;
  const body = compileBlock(statements, scope);
  scope.loopDepth--;
  return (frame) => {
    const jump = body(frame);
    return jump === 'continue' ? undefined : jump;
  };
}

function compileFor(node: StatementOf<'for'>, scope: Scope): Execute {
  const iterable = compileExpression(node.iterable, scope);
  const [assign, steps] = scope.priced(() => compileTarget(node.target, scope));
  const body = compileLoopBody(node.body, scope);
  return (frame) => {
    const items = iterable(frame);
    frame.at = node.at;
    const jump = loop(items, (item) => {
      spend(steps);
      assign(frame, item);
      return body(frame);
    });
    return jump === 'break' ? undefined : jump;
  };
}

function compileWhile(node: StatementOf<'while'>, scope: Scope): Execute {
  const [condition, steps] = scope.priced(() => compileExpression(node.condition, scope));
  const body = compileLoopBody(node.body, scope);
  return (frame) => {
    for (;;) {
      spend(steps);
      const jump = truth(condition(frame)) ? body(frame) : 'break';
      if (jump) return jump === 'break' ? undefined : jump;
    }
  };
}

function compileLoad(node: StatementOf<'load'>, scope: Scope): Execute {
  if (scope.depth > 1) reject(node.at, 'load statement within a function, loop or conditional');
  const imports = node.imports.map(({ local, exported }) => ({ exported, assign: compileTarget(local, scope) }));
  return (frame) => {
    const module = scope.environment.load(node.module);
    for (const { exported, assign } of imports) {
      if (!Object.hasOwn(module, exported)) {
        fail(`load: name ${exported} not found in module ${node.module}, which has ${Object.keys(module).join(', ')}`);
      }
      assign(frame, module[exported] ?? null);
    }
  };
}
