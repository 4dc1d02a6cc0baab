import type * as api from '@veranda/api';
import { formatProblem, groupBy, identityLabel, identityOf, listAt, stringAt, type ValueMap } from '@veranda/krm';
import { STARTERS } from '@veranda/policy';
import {
  type Coverage,
  coverageAfter,
  coverageOf,
  type DesiredState,
  keyOf,
  type ListedPolicy,
  listPolicies,
  type SurveyedViolation,
} from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';

/** A page shows what has been found by then, and asks again. */
const PATIENCE_MS = 1000;
const MOST_UNJUDGED = 1000;

export function policyHandlers(deps: HeldBackend): HandlersFor<'Policies'> {
  const { policies, policySurvey, clusters, variants, reader } = deps;
  const report = async (
    coverage: Coverage,
    { wait, limit }: api.ParsedQueryOf<'GET /policies/violations'>,
  ): Promise<api.PolicyReport> => {
    const { violations, judged, pending, unjudged } = await policySurvey.of(
      coverage,
      reader,
      wait === 'true' ? Number.POSITIVE_INFINITY : PATIENCE_MS,
    );
    const items = [...groupBy(violations, ({ cluster, policy }) => `${cluster} ${policy}`).values()].map((own) => {
      const { policy, cluster = null } = own[0] as SurveyedViolation;
      // A line of a base is one thing to fix, however many overlays show it.
      const lines = [
        ...groupBy(own, (it) =>
          [it.repository, it.revision?.id, it.file, it.line, it.id, it.verdict].join('\n'),
        ).values(),
      ];
      return { policy, cluster, total: lines.length, violations: lines.slice(0, limit).map(violationView) };
    });
    return { items, repositories: coverage.size, judged, pending, unjudged: unjudged.slice(0, MOST_UNJUDGED) };
  };
  return {
    'GET /policies': async ({ access }) => {
      const coverage = await coverageOf(deps, access.sees);
      const [sets, desired] = await Promise.all([policies.all(), variants.desired()]);
      const seesAll = access.everywhere !== undefined;
      const unread = clusters.all.flatMap(({ admission: { error }, connection }) =>
        error ? `${connection.name}: ${error}` : [],
      );
      return {
        items: listPolicies(sets, coverage)
          .filter(({ repositories }) => seesAll || repositories.length > 0)
          .map((it) => policyView(it, desired)),
        problems: seesAll ? [...sets.flatMap(({ gaps }) => gaps), ...unread] : [],
        starters: [...STARTERS],
      };
    },
    'GET /policies/violations': async ({ query, access }) => report(await coverageOf(deps, access.sees), query),
    'POST /policies/preview': async ({ query, body }) => report(await coverageAfter(deps, body.yaml), query),
  };
}

function policyView(
  { name, cluster, definition, bindings, parameters, repositories }: ListedPolicy,
  { problemsOf }: DesiredState,
): api.Policy {
  const keyIn = (object: ValueMap | undefined): string | null =>
    object && cluster === undefined ? keyOf(object) : null;
  const faults = [definition, ...bindings].flatMap((it) => problemsOf.get(keyIn(it) ?? '') ?? []);
  return {
    name,
    cluster: cluster ?? null,
    key: keyIn(definition),
    rules: listAt(definition, 'spec', 'validations').map((rule) => ({
      expression: stringAt(rule, 'expression') ?? '',
      message: stringAt(rule, 'message') ?? null,
    })),
    bindings: bindings.map((it) => ({
      name: identityOf(it).name,
      key: keyIn(it),
      actions: listAt(it, 'spec', 'validationActions').map(String),
    })),
    parameters: parameters.map((it) => ({ name: identityLabel(identityOf(it)), key: keyIn(it) })),
    repositories: [...repositories],
    problems: [
      ...(definition ? [] : ['A binding names this policy, which does not exist. Add it, or delete the binding.']),
      ...(bindings.length > 0 ? [] : ['It has no binding, so it judges nothing.']),
      ...faults.map(formatProblem),
    ],
  };
}

function violationView(same: readonly SurveyedViolation[]): api.Violation {
  const { verdict, message, resource, field = null, repository, revision, file, line } = same[0] as SurveyedViolation;
  const targets = [...new Set(same.map(({ target }) => target))];
  return { verdict, message, resource, field, repository, targets, revision: revision?.id ?? null, file, line };
}
