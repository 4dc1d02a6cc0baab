import { type Library, TYPE_NAMES } from '../library/library';
import type { Expression, Item, Node } from '../syntax/tree';
import { Optional } from '../values/compare';
import { Failure, fail, LimitExceeded, noOverload } from '../values/failures';
import { BuiltMap } from '../values/maps';
import type { Meter } from '../values/meter';
import { type CelValue, known, type PlainMap, TypeValue } from '../values/values';
import { access, has } from './access';
import { compileCall } from './calls';
import { asBool, type Compile, decide, type Frame, readsSince, type Step } from './frame';
import { compileLoop } from './loops';
import type { Trace } from './trace';

/** Gives what went wrong as a value, and throws nothing. */
export type Program = (variables: PlainMap, meter: Meter, trace?: Trace) => CelValue | Failure | LimitExceeded;

const LIST_COST = 10;
const MAP_COST = 30;

export function compile(tree: Expression, library: Library): Program {
  const compileNode: Compile = (node, locals) => stepOf(node, locals, compileNode, library);
  const step = compileNode(tree, []);
  return (variables, meter, trace) => {
    try {
      return step({ variables, meter, trace, locals: [] });
    } catch (error) {
      if (error instanceof Failure || error instanceof LimitExceeded) return error;
      // Lazy records can nest expressions and values beyond the stack.
      if (error instanceof RangeError) return new LimitExceeded('work');
      throw error;
    }
  };
}

function stepOf(node: Expression, locals: readonly string[], compileNode: Compile, library: Library): Step {
  const child = (inner: Expression): Step => compileNode(inner, locals);
  switch (node.kind) {
    case 'literal':
      return () => node.value;
    case 'name':
      return variable(node.name, locals.lastIndexOf(node.name));
    case 'select': {
      const [from, { field, isOptional }] = [child(node.from), node];
      return (frame) => access(from(frame), field, isOptional, frame);
    }
    case 'index': {
      const [from, key] = [child(node.from), child(node.key)];
      return (frame) => access(from(frame), key(frame), node.isOptional, frame);
    }
    case 'has': {
      const from = child(node.from);
      return (frame) => has(from(frame), node.field, frame);
    }
    case 'call':
      return compileCall(node, locals, compileNode, library);
    case 'and':
    case 'or': {
      const terms = node.terms.map(child);
      const term = (index: number, frame: Frame): CelValue => {
        frame.meter.exert(1);
        return (terms[index] as Step)(frame);
      };
      return (frame) => decide(node.kind === 'or', terms.length, term, frame, false);
    }
    case 'choice':
      return choice(child(node.test), child(node.yes), child(node.no));
    case 'list':
      return list(node, child);
    case 'map':
      return map(node, child);
    case 'loop':
      return compileLoop(node, locals, compileNode);
  }
}

function variable(name: string, slot: number): Step {
  const type = TYPE_NAMES.has(name) ? new TypeValue(name) : undefined;
  return ({ locals, variables, meter }) => {
    meter.spend(1);
    if (slot >= 0) return known(locals[slot] ?? null);
    if (Object.hasOwn(variables, name)) return known(variables[name] ?? null);
    return type ?? fail(`there is no variable \`${name}\``);
  };
}

function choice(test: Step, yes: Step, no: Step): Step {
  return (frame) => {
    const { trace, meter } = frame;
    const mark = trace?.reads.length ?? 0;
    meter.exert(1);
    const branch = asBool(test(frame)) ? yes : no;
    if (!trace) return branch(frame);
    // The test tells something only if the branch reads nothing.
    const reads = readsSince(mark, trace, meter);
    const value = branch(frame);
    if (trace.reads.length === mark) trace.add(reads);
    return value;
  };
}

/** Gives undefined for an optional item that has no value. */
function item({ value, isOptional }: Item, child: (node: Expression) => Step): (frame: Frame) => CelValue | undefined {
  const step = child(value);
  if (!isOptional) return step;
  return (frame) => {
    const given = step(frame);
    return given instanceof Optional ? given.value : noOverload();
  };
}

function list({ items }: Node<'list'>, child: (node: Expression) => Step): Step {
  const constants = items.flatMap(({ value, isOptional }) =>
    value.kind === 'literal' && !isOptional ? [value.value] : [],
  );
  if (constants.length === items.length) return () => constants;
  const steps = items.map((it) => item(it, child));
  return (frame) => {
    const { trace, meter } = frame;
    meter.spend(LIST_COST);
    meter.exert(steps.length);
    const [values, origins]: [CelValue[], ReturnType<typeof readsSince>[]] = [[], []];
    for (const step of steps) {
      const mark = trace?.reads.length ?? 0;
      const value = step(frame);
      if (value === undefined) continue;
      values.push(value);
      if (trace) origins.push(readsSince(mark, trace, meter));
    }
    trace?.made(values, origins);
    trace?.add(origins.flat());
    return values;
  };
}

function map({ entries }: Node<'map'>, child: (node: Expression) => Step): Step {
  const steps = entries.map((entry) => [child(entry.key), item(entry, child)] as const);
  const isConstant = entries.every(({ key, value }) => key.kind === 'literal' && value.kind === 'literal');
  let constant: BuiltMap | undefined;
  return (frame) => {
    if (constant) return constant;
    frame.meter.spend(isConstant ? 0 : MAP_COST);
    frame.meter.exert(10 * steps.length);
    const built = new BuiltMap();
    for (const [keyOf, entryOf] of steps) {
      const [key, value] = [keyOf(frame), entryOf(frame)];
      if (value !== undefined) built.set(key, value);
    }
    if (isConstant) constant = built;
    return built;
  };
}
