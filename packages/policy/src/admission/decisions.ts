import { Failure, type PlainMap, type Read, Unknown } from '@veranda/cel';
import { listAt, mapAt, type ValueMap } from '@veranda/krm';
import { type Allowance, Evaluation, readsOf, variablesOf } from './evaluation';
import type { Expression } from './expressions';
import { match, type Request } from './matching';
import type { CompiledPolicy, Validation } from './policy';
import { type Answer, allOf } from './selectors';

/** A policy under one of its bindings. Both are their `spec`s. */
export interface Bound {
  readonly policy: ValueMap;
  readonly binding: ValueMap;
  readonly compiled: CompiledPolicy;
  readonly allowance: Allowance;
}

/** One reason not to admit a request. */
export interface Decision {
  readonly verdict: 'deny' | 'warn' | 'unknown';
  readonly rule: number;
  readonly message: string;
  readonly reads: readonly Read[];
}

/** Kubernetes' limits for all the validations of one request, and for the bytes of a message. */
const MOST_COST = 10_000_000;
const MOST_MESSAGE = 5 * 1024;
const OVER_BUDGET = 'validation failed due to running out of cost budget, no further validation rules will be run';

export function undecided(reason: string, rule = -1, reads: readonly Read[] = []): Decision {
  return { verdict: 'unknown', rule, message: `This cannot be decided here: ${reason}.`, reads };
}

/** Undefined if the policy or its binding does not match the request. */
export function decide(bound: Bound, request: Request): Decision[] | undefined {
  const { policy, binding, compiled } = bound;
  const { answer, version } = match(mapAt(policy, 'matchConstraints'), request);
  const matches = answer && allOf([answer, match(mapAt(binding, 'matchResources'), request).answer]);
  if (!matches) return undefined;
  const [fault] = compiled.faults;
  if (fault) return [undecided(`the policy has a fault. ${fault.message.replace(/\.$/, '')}`)];
  const params = request.surroundings.params(
    mapAt(policy, 'paramKind'),
    mapAt(binding, 'paramRef'),
    request.subject.namespace,
  );
  if (typeof params !== 'string')
    return doubted(
      params.flatMap((it) => validate(bound, variablesOf(request, version, it))),
      matches,
    );
  // A server refuses for a faulty binding, whatever its actions.
  const refusal: Decision = { verdict: 'deny', rule: -1, message: `failed to configure binding: ${params}`, reads: [] };
  return policy.failurePolicy === 'Ignore' ? [] : doubted([refusal], matches);
}

/** A resource that passes does so whether or not the policy applies. */
function doubted(decisions: Decision[], applies: Answer): Decision[] {
  if (!(applies instanceof Unknown)) return decisions;
  return decisions.map((decision) => {
    if (decision.verdict === 'unknown') return decision;
    const message = `Whether the policy applies cannot be decided here: ${applies.message}. If it does: ${decision.message}`;
    return { ...decision, verdict: 'unknown', message };
  });
}

function validate({ policy, binding, compiled, allowance }: Bound, variables: PlainMap): Decision[] {
  const verdict = listAt(binding, 'validationActions').includes('Deny') ? 'deny' : 'warn';
  const failed = (decision: Decision): Decision[] => (policy.failurePolicy === 'Ignore' ? [] : [decision]);
  const errorIn = (expression: Expression, { message }: Failure): string =>
    `expression '${expression.source}' resulted in error: ${message}`;

  let applies: Answer = true;
  if (compiled.conditions.length > 0) {
    // A server gives match conditions no Namespace.
    const early = new Evaluation(compiled, { ...variables, namespaceObject: null }, allowance);
    const results = compiled.conditions.map((condition) => early.run(condition));
    if (results.includes(false)) return [];
    applies = results.find((result) => result instanceof Unknown) ?? true;
    const errors = compiled.conditions.flatMap((condition, at) => {
      const result = results[at];
      return result instanceof Failure && !(result instanceof Unknown) ? [errorIn(condition, result)] : [];
    });
    const message = errors.length > 1 ? `[${errors.join(', ')}]` : errors[0];
    if (message) return doubted(failed({ verdict, rule: -1, message, reads: [] }), applies);
  }

  const evaluation = new Evaluation(compiled, variables, allowance);
  const decisions: Decision[] = [];
  for (const [rule, validation] of compiled.validations.entries()) {
    const result = evaluation.run(validation.test);
    if (evaluation.cost > MOST_COST)
      return doubted(failed({ verdict, rule: -1, message: OVER_BUDGET, reads: [] }), applies);
    if (result === true) continue;
    const reads = readsOf(validation.test, compiled, variables, allowance);
    if (result instanceof Unknown) decisions.push(undecided(result.message, rule, reads));
    else if (result instanceof Failure)
      decisions.push(...failed({ verdict, rule, message: errorIn(validation.test, result), reads }));
    else decisions.push({ verdict, rule, message: messageOf(validation, evaluation), reads });
  }
  for (const annotation of compiled.annotations) {
    const result = evaluation.run(annotation);
    if (result instanceof Failure && !(result instanceof Unknown))
      decisions.push(...failed({ verdict: 'deny', rule: -1, message: errorIn(annotation, result), reads: [] }));
  }
  return doubted(decisions, applies);
}

function messageOf({ message, messageExpression }: Validation, evaluation: Evaluation): string {
  const result = messageExpression && evaluation.run(messageExpression);
  const text = typeof result === 'string' ? result.trim() : '';
  return text === '' || text.includes('\n') || Buffer.byteLength(text) > MOST_MESSAGE ? message : text;
}
