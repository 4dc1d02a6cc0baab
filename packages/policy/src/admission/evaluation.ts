import {
  type CelValue,
  Failure,
  fail,
  LazyRecord,
  LimitExceeded,
  Meter,
  type PlainMap,
  type Read,
  Trace,
  Unknown,
} from '@veranda/cel';
import type { Expression } from './expressions';
import { converted, isNamespace, type Request } from './matching';
import type { CompiledPolicy } from './policy';

/** Kubernetes' limit for one expression. */
const MOST_COST = 1_000_000;
/** It bounds the memory that one expression can take. */
const MOST_WORK = 10_000_000;
const EVALUATION_WORK = 20;

const REQUESTER = new Unknown('it depends on who sends the request');
const OPTIONS = new Unknown('it depends on how the request is sent');
const TOO_MUCH = new Unknown('it takes more work than Veranda gives to one expression');
const OVER_COST = 'operation cancelled: actual cost limit exceeded';

/** How much more cost and work may be spent. */
export interface Allowance {
  left: number;
}

export type Result = CelValue | Failure;

export function variablesOf(request: Request, version: string, params: CelValue): PlainMap {
  const { operation, subject, old, surroundings } = request;
  const { group, kind, plural: resource, version: given } = subject.kind;
  const value = converted(subject, version);
  const namespace = isNamespace(subject.kind) ? subject.name : subject.namespace;
  return {
    object: operation === 'DELETE' ? null : value,
    oldObject: operation === 'DELETE' ? value : old ? converted(old, version) : null,
    params,
    namespaceObject: surroundings.namespace(subject.namespace).object,
    authorizer: REQUESTER,
    request: {
      kind: { group, version, kind },
      resource: { group, version, resource },
      requestKind: { group, version: given, kind },
      requestResource: { group, version: given, resource },
      name: subject.name,
      ...(namespace !== '' && { namespace }),
      operation,
      userInfo: REQUESTER,
      dryRun: false,
      options: OPTIONS,
    },
  };
}

/** Runs a policy's expressions for one request. Each of its variables is worked out at most once. */
export class Evaluation {
  cost = 0;
  private readonly variables: PlainMap;
  private readonly results = new Map<string, { result: Result; reads: readonly Read[] }>();

  constructor(
    private readonly policy: CompiledPolicy,
    given: PlainMap,
    private readonly allowance: Allowance,
    private readonly trace?: Trace,
  ) {
    this.variables = { variables: new LazyRecord((name) => this.variable(name)), ...given };
  }

  run({ program }: Expression): Result {
    const meter = new Meter(MOST_COST, Math.min(MOST_WORK, this.allowance.left));
    const result = this.allowance.left > 0 ? program(this.variables, meter, this.trace) : TOO_MUCH;
    const cost = Math.min(meter.cost, MOST_COST + 1);
    this.cost += cost;
    this.allowance.left -= EVALUATION_WORK + cost + Math.min(meter.work, MOST_WORK);
    if (!(result instanceof LimitExceeded)) return result;
    return result.limit === 'cost' ? new Failure(OVER_COST) : TOO_MUCH;
  }

  private variable(name: string): CelValue | undefined {
    const expression = this.policy.variables.get(name);
    if (!expression) return undefined;
    const mark = this.trace?.reads.length ?? 0;
    const known = this.results.get(name) ?? { result: this.run(expression), reads: this.trace?.takeSince(mark) ?? [] };
    this.results.set(name, known);
    this.trace?.add(known.reads);
    const { result } = known;
    if (result instanceof Unknown) throw result;
    return result instanceof Failure
      ? fail(`composited variable "${name}" fails to evaluate: ${result.message}`)
      : result;
  }
}

/** The fields of the resource that decide an expression. Few need it, so it takes a run of its own. */
export function readsOf(
  expression: Expression,
  policy: CompiledPolicy,
  variables: PlainMap,
  allowance: Allowance,
): Read[] {
  const trace = new Trace(variables.object ?? variables.oldObject ?? null);
  new Evaluation(policy, variables, allowance, trace).run(expression);
  return trace.takeSince(0);
}
