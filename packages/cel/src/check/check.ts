import { compile } from '../evaluate/compile';
import { type Library, TYPE_NAMES } from '../library/library';
import { patternOf } from '../library/patterns';
import { CompileError, type Expression, type Item, type Node } from '../syntax/tree';
import { Failure, LimitExceeded } from '../values/failures';
import { Meter } from '../values/meter';
import { typeOf } from '../values/values';
import { BOOL, DYN, depthOf, fits, formatType, isDynamic, join, named, OPEN, substitute, type Type } from './types';

type Scope = (name: string) => Type | undefined;

/** Types can double in size at each level, so deeper ones are left to the evaluator. */
const MOST_DEPTH = 6;
const MOST_WORK = 5_000_000;

/** What these are given is tried at once, if it is written out. */
const SEARCHES = new Set(['matches', 'find', 'findAll']);
const CONVERSIONS = new Set(['bool', 'double', 'duration', 'format', 'int', 'string', 'timestamp', 'uint']);

/** The type of an expression. Throws a CompileError for a name that is not declared, or types that cannot fit. */
export function check(tree: Expression, library: Library, variables: Readonly<Record<string, Type>>): Type {
  return new Checker(library).type(tree, (name) => (Object.hasOwn(variables, name) ? variables[name] : undefined));
}

function refuse(node: Expression, message: string): never {
  throw new CompileError(message, node.at);
}

function isConstant(node: Expression): boolean {
  return node.kind === 'literal' || (node.kind === 'list' && node.items.every(({ value }) => isConstant(value)));
}

function unwrapped(type: Type): Type {
  return type.name === 'optional' ? (type.of[0] ?? DYN) : type;
}

class Checker {
  private readonly meter = new Meter(MOST_WORK, MOST_WORK);
  /** The arguments of `format` may be of mixed types. */
  private isInFormat = false;

  constructor(private readonly library: Library) {}

  type(node: Expression, scope: Scope): Type {
    const type = this.infer(node, scope);
    return depthOf(type) > MOST_DEPTH ? DYN : type;
  }

  private infer(node: Expression, scope: Scope): Type {
    switch (node.kind) {
      case 'literal':
        return named(typeOf(node.value));
      case 'name':
        return (
          scope(node.name) ??
          (TYPE_NAMES.has(node.name) ? named('type') : refuse(node, `there is no variable \`${node.name}\``))
        );
      case 'has':
        this.field(node, unwrapped(this.type(node.from, scope)));
        return BOOL;
      case 'select':
      case 'index': {
        const from = this.type(node.from, scope);
        const type =
          node.kind === 'select' ? this.field(node, unwrapped(from)) : this.entry(node, unwrapped(from), scope);
        return node.isOptional || from.name === 'optional' ? named('optional', type) : type;
      }
      case 'call':
        return this.call(node, scope);
      case 'and':
      case 'or':
        for (const term of node.terms) this.demand(term, BOOL, scope);
        return BOOL;
      case 'choice': {
        this.demand(node.test, BOOL, scope);
        const [yes, no] = [this.type(node.yes, scope), this.type(node.no, scope)];
        return join(yes, no) ?? refuse(node, `one branch gives ${formatType(yes)}, and the other ${formatType(no)}`);
      }
      case 'list':
        return named('list', this.common(node.items, scope));
      case 'map': {
        const keys = node.entries.map(({ key }) => ({ value: key, isOptional: false }));
        return named('map', this.common(keys, scope), this.common(node.entries, scope));
      }
      case 'loop':
        return this.loop(node, scope);
    }
  }

  private demand(node: Expression, wanted: Type, scope: Scope): Type {
    const type = this.type(node, scope);
    return join(type, wanted) ? type : refuse(node, `expected ${formatType(wanted)}, but found ${formatType(type)}`);
  }

  private field(node: Node<'select' | 'has'>, from: Type): Type {
    if (isDynamic(from)) return DYN;
    const type = from.name === 'map' ? from.of[1] : from.field?.(node.field);
    return type ?? refuse(node, `${formatType(from)} has no field \`${node.field}\``);
  }

  private entry(node: Node<'index'>, from: Type, scope: Scope): Type {
    if (!isDynamic(from) && from.name !== 'list' && from.name !== 'map')
      refuse(node, `${formatType(from)} has no index`);
    this.demand(node.key, from.name === 'list' ? named('int') : (from.of[0] ?? DYN), scope);
    return from.of.at(-1) ?? DYN;
  }

  private common(items: readonly Item[], scope: Scope): Type {
    let common = OPEN;
    for (const { value, isOptional } of items) {
      const type = isOptional ? unwrapped(this.demand(value, named('optional', DYN), scope)) : this.type(value, scope);
      const both = join(common, type);
      const isSame = both && (common === OPEN || isDynamic(common) === isDynamic(type));
      if (!isSame && !this.isInFormat)
        refuse(value, `this is ${formatType(type)}, but those before it are ${formatType(common)}. Wrap each in dyn()`);
      common = both ?? DYN;
    }
    return common;
  }

  private call(node: Node<'call'>, scope: Scope): Type {
    const { name, args, overloads } = this.library.resolve(node);
    if (!overloads) refuse(node, `there is no ${node.isMethod ? 'method' : 'function'} \`${name}\``);
    const { isInFormat } = this;
    this.isInFormat ||= name === 'format';
    const types = args.map((arg) => this.type(arg, scope));
    this.isInFormat = isInFormat;
    const [first, ...others] = overloads.flatMap(({ parameters, result }) => {
      const bound = new Map<string, Type>();
      const isFit =
        parameters.length === types.length && parameters.every((it, at) => fits(it, types[at] ?? DYN, bound));
      return isFit ? [substitute(result, bound)] : [];
    });
    if (!first) refuse(node, `\`${name}\` does not take (${types.map(formatType).join(', ')})`);
    if (SEARCHES.has(name)) this.pattern(args[1]);
    if (CONVERSIONS.has(name) && args.every(isConstant)) {
      const result = compile(node, this.library)({}, this.meter);
      if (result instanceof Failure) refuse(node, result.message);
    }
    return others.every((other) => formatType(other) === formatType(first)) ? first : DYN;
  }

  private pattern(arg: Expression | undefined): void {
    if (arg?.kind !== 'literal' || typeof arg.value !== 'string') return;
    try {
      patternOf(arg.value, this.meter);
    } catch (error) {
      if (error instanceof LimitExceeded) refuse(arg, 'this pattern is too large');
      if (error instanceof Failure) refuse(arg, error.message);
      throw error;
    }
  }

  private loop(node: Node<'loop'>, outer: Scope): Type {
    const { macro, names, filter, body } = node;
    const range = this.type(node.range, outer);
    const kinds = macro.startsWith('opt') ? ['optional'] : ['list', 'map'];
    if (!isDynamic(range) && !kinds.includes(range.name)) refuse(node, `${formatType(range)} has no ${macro}()`);
    const [first = DYN, second = DYN] =
      range.name === 'list' && names.length === 2 ? [named('int'), ...range.of] : range.of;
    const scope: Scope = (name) => (name === names[0] ? first : name === names[1] ? second : outer(name));
    if (filter) this.demand(filter, BOOL, scope);
    switch (macro) {
      case 'map':
      case 'transformList':
        return named('list', this.type(body, scope));
      case 'transformMap':
        return named('map', first, this.type(body, scope));
      case 'transformMapEntry':
        return this.demand(body, named('map', DYN, DYN), scope);
      case 'optMap':
        return named('optional', this.type(body, scope));
      case 'optFlatMap':
        return this.demand(body, named('optional', DYN), scope);
      default:
        this.demand(body, macro === 'sortBy' ? DYN : BOOL, scope);
        return macro === 'filter' || macro === 'sortBy' ? named('list', first) : BOOL;
    }
  }
}
