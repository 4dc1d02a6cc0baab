import { expect, it } from 'vitest';
import { demandsOf, type Rule } from './demands';
import { missingOf } from './missing';
import type { Check, PullRequestFacts } from './queries';

function missing(checks: (Check | null)[], mergeStateStatus: string): string[] {
  const statusCheckRollup = { contexts: { nodes: checks, pageInfo: { hasNextPage: false } } };
  const pull = {
    mergeStateStatus,
    head: { nodes: [{ commit: { statusCheckRollup } }] },
  } as unknown as PullRequestFacts;
  const parameters = { required_status_checks: [{ context: 'test' }], strict_required_status_checks_policy: false };
  return missingOf(pull, demandsOf(null, [{ type: 'required_status_checks', parameters }]));
}

const run = (conclusion: string | null): Check => ({ name: 'test', conclusion });

it.each<[string, (Check | null)[], string, string[]]>([
  ['a check that runs', [run(null)], 'BLOCKED', ['the status test']],
  ['a check that was skipped', [run('SKIPPED')], 'CLEAN', []],
  ['a failed check that the token could bypass', [run('TIMED_OUT')], 'UNSTABLE', ['the status test, which failed']],
  ['a check that passed the second time', [run('FAILURE'), run('SUCCESS')], 'CLEAN', []],
  ['a check that the token may not see, and that passed', [null], 'CLEAN', []],
  ['a check that the token may not see, and that may not have', [null], 'BLOCKED', ['the status test']],
])('judges %s', (_name, checks, verdict, phrases) => {
  expect(missing(checks, verdict)).toEqual(phrases);
});

it.each<[Rule[], string[]]>([
  [[], ['merge', 'squash', 'rebase']],
  [[{ type: 'required_linear_history' }], ['squash', 'rebase']],
  [[{ type: 'required_linear_history' }, { type: 'required_signatures' }], ['squash']],
  [[{ type: 'pull_request', parameters: { allowed_merge_methods: ['rebase'] } } as Rule], ['rebase']],
])('leaves the merge methods that %j allows', (rules, methods) => {
  expect(demandsOf(null, rules).methods).toEqual(methods);
});
