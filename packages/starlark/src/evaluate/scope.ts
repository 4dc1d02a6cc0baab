import { type Position, reject } from '../errors';
import type { Expression, Name, Statement } from '../syntax/ast';
import { checkNesting } from '../syntax/token-stream';
import type { Value } from '../values/value';

export type Module = Readonly<Record<string, Value>>;

/** What a script gets from outside. */
export type Environment = {
  predeclared(name: string): Value | undefined;
  load(name: string): Module;
};

/** `hops` counts the frames between the use and the variable. */
type Binding =
  { kind: 'variable'; hops: number; index: number; isGlobal: boolean } | { kind: 'constant'; value: Value };

/** Resolves the names of one function, or of the top level, to slots in its frame. */
export class Scope {
  slotCount = 0;
  loopDepth = 0;
  /** How deep the node being compiled is, counted from the top of the script. */
  depth: number;
  private nodeCount = 0;
  /** The body's own names, then those of each comprehension that is open. */
  private readonly blocks = [new Map<string, number>()];
  private readonly assignedSoFar = new Set<string>();

  constructor(
    readonly environment: Environment,
    readonly parent?: Scope,
  ) {
    this.depth = parent?.depth ?? 0;
  }

  declare(name: string): void {
    const block = this.blocks.at(-1);
    if (!block?.has(name)) block?.set(name, this.slotCount++);
  }

  declareTarget(target: Expression): void {
    if (target.kind === 'name') this.declare(target.name);
    if (target.kind === 'tuple' || target.kind === 'list') for (const item of target.items) this.declareTarget(item);
  }

  /** A name that is assigned anywhere in a body is local to all of it. */
  declareAll(body: readonly Statement[]): void {
    for (const statement of body) {
      if ('target' in statement) this.declareTarget(statement.target);
      if ('body' in statement) this.declareAll(statement.body);
      if (statement.kind === 'load') for (const { local } of statement.imports) this.declare(local.name);
      if (statement.kind === 'if') {
        for (const branch of statement.branches) this.declareAll(branch.body);
        this.declareAll(statement.otherwise);
      }
    }
  }

  inBlock<T>(compile: () => T): T {
    this.blocks.push(new Map());
    const result = compile();
    this.blocks.pop();
    return result;
  }

  slotToAssign(name: string): number {
    if (this.blocks[0]?.get(name) === this.slotOf(name)) this.assignedSoFar.add(name);
    return this.slotOf(name) as number;
  }

  resolve({ name, at }: Name): Binding {
    let hops = 0;
    for (let scope: Scope | undefined = this; scope; scope = scope.parent, hops++) {
      const index = scope.slotOf(name);
      if (index === undefined) continue;
      const isGlobal = !scope.parent && scope.blocks[0]?.get(name) === index;
      // As globals can be reassigned, `len = len` at the top level reads the builtin.
      const isEarly = isGlobal && hops === 0 && !this.assignedSoFar.has(name);
      if (isEarly && this.environment.predeclared(name) !== undefined) break;
      return { kind: 'variable', hops, index, isGlobal };
    }
    const value = this.environment.predeclared(name);
    return value === undefined ? reject(at, `undefined: ${name}`) : { kind: 'constant', value };
  }

  /** Compiles one node of the syntax tree. */
  node<T>(at: Position, compile: () => T): T {
    checkNesting(++this.depth, at);
    this.nodeCount++;
    const result = compile();
    this.depth--;
    return result;
  }

  /** Also counts the nodes that no inner call has counted, so that running them is paid for in one go. */
  priced<T>(compile: () => T): [code: T, steps: number] {
    const outer = this.nodeCount;
    this.nodeCount = 0;
    const code = compile();
    const steps = this.nodeCount;
    this.nodeCount = outer;
    return [code, steps];
  }

  private slotOf(name: string): number | undefined {
    return this.blocks.findLast((block) => block.has(name))?.get(name);
  }
}
