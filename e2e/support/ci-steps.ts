import { readFileSync } from 'node:fs';
import { documentsOf } from './documents';

export interface Inputs {
  readonly [name: string]: { readonly default?: string };
}

export interface ActionStep {
  readonly run: string;
  readonly 'working-directory'?: string;
  readonly env?: Record<string, string>;
}

export interface Action {
  readonly inputs: Inputs;
  readonly runs: { readonly steps: readonly ActionStep[] };
}

export interface GitLabJob {
  readonly variables: Record<string, string>;
  readonly script: readonly string[];
}

export const [ACTION] = documentsOf(readFileSync('ci/github/action.yml', 'utf8')) as [Action];

export const [GITLAB_HEADER, GITLAB_JOBS] = documentsOf(readFileSync('ci/gitlab/veranda.yml', 'utf8')) as [
  { spec: { inputs: Inputs } },
  Record<string, GitLabJob>,
];

/** Puts inputs into each string, in the syntax of either service. Like them, it refuses one that is unknown or missing. */
export function withInputs<T>(template: T, declared: Inputs, given: Record<string, string>): T {
  const unknown = Object.keys(given).find((name) => !declared[name]);
  if (unknown) throw new Error(`There is no input ${unknown}.`);
  const text = JSON.stringify(template).replace(/\$(?:\{\{|\[\[) inputs\.(\w+) (?:\}\}|\]\])/g, (_all, name) => {
    const value = given[name] ?? declared[name]?.default;
    if (value === undefined) throw new Error(`The input ${name} has no value.`);
    return JSON.stringify(value).slice(1, -1);
  });
  return JSON.parse(text);
}
