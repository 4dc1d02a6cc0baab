import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { filesFromTexts, stringifyYaml } from '@veranda/krm';
import { git, hasProgram, scratchFolderWith } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { ACTION, GITLAB_HEADER, GITLAB_JOBS, withInputs } from '../support/ci-steps';
import { documentsOf } from '../support/documents';

const ACTION_TEXT = readFileSync('ci/github/action.yml', 'utf8');
const [WORKFLOW, INCLUDE, POLICY_STEPS, POLICY_JOB] = [
  ...readFileSync('docs/guides/ci.md', 'utf8').matchAll(/^```yaml\n(.*?)^```/gms),
].map(([, text]) => documentsOf(text.replace('OWNER/veranda/ci/github@COMMIT', './action'))[0]);
const JOBS = withInputs(GITLAB_JOBS, GITLAB_HEADER.spec.inputs, INCLUDE.include[0].inputs);

function replaced(text: string, old: string, replacement: string) {
  expect(text).toContain(old);
  return text.replace(old, () => replacement);
}

/** Each linter gets good and broken files in one run, and must name the broken ones only. */
function lint(program: string, flags: string[], files: Record<string, string>, others: Record<string, string> = {}) {
  const cwd = scratchFolderWith(filesFromTexts({ ...files, ...others }));
  git(cwd, 'init', '--quiet');
  const { stdout, stderr } = spawnSync(program, [...flags, ...Object.keys(files)], { cwd, encoding: 'utf8' });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

function refusedBySchema(schema: string, files: Record<string, string>) {
  const { errors, parse_errors } = lint('check-jsonschema', ['--builtin-schema', schema, '-o', 'json'], files);
  expect(parse_errors).toEqual([]);
  return [...new Set(errors.map(({ filename }) => filename))].sort();
}

it('no step has an expression in the text of its script', () => {
  const scripts = [
    ...ACTION.runs.steps.map(({ run }) => run),
    ...Object.values(GITLAB_JOBS).flatMap((it) => it.script),
  ];
  expect(scripts.length).toBeGreaterThan(2);
  for (const script of scripts) expect(script).not.toMatch(/\$\{\{|\$\[\[/);
});

describe.skipIf(!hasProgram('actionlint', 'shellcheck', 'check-jsonschema'))('the real linters', () => {
  it("actionlint passes the action's steps and the guide's workflows, and fails broken ones", () => {
    // It looks into the steps of workflows only, so the action's go into one with the same inputs.
    const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]));
    const jobOf = (steps) => ({ veranda: { 'runs-on': 'ubuntu-latest', steps } });
    const steps = stringifyYaml({ on: { workflow_call: { inputs } }, jobs: jobOf(ACTION.runs.steps) });
    const policies = stringifyYaml({ ...WORKFLOW, jobs: jobOf(POLICY_STEPS) });
    const workflows = {
      steps,
      policies,
      guide: stringifyYaml(WORKFLOW),
      'unknown-input': replaced(steps, 'inputs.policies', 'inputs.policy'),
      'title-in-script': replaced(steps, 'npm ci', 'npm ci "${{ github.event.pull_request.title }}"'),
      unquoted: replaced(steps, '"$GITHUB_ACTION_PATH/../.."', '$GITHUB_ACTION_PATH/../..'),
      'wrong-call': replaced(policies, 'policies: .policies', 'policy: .policies'),
    };
    const files = Object.entries(workflows).map(([name, text]) => [`.github/workflows/${name}.yml`, text]);
    const found = lint('actionlint', ['-format', '{{json .}}'], Object.fromEntries(files), {
      'action/action.yml': ACTION_TEXT,
    });
    expect(found.map(({ filepath, kind }) => `${filepath.split('/').at(-1)} ${kind}`).sort()).toEqual([
      'title-in-script.yml expression',
      'unknown-input.yml expression',
      'unquoted.yml shellcheck',
      'wrong-call.yml action',
    ]);
  });

  it('the schema of actions passes the action, and fails a step without a shell', () => {
    const files = { 'action.yml': ACTION_TEXT, 'broken.yml': replaced(ACTION_TEXT, '      shell: bash\n', '') };
    expect(refusedBySchema('vendor.github-actions', files)).toEqual(['broken.yml']);
  });

  it("GitLab's schema passes the template and the guide's pipelines, and fails broken ones", () => {
    const [header, jobs] = [GITLAB_HEADER, JOBS].map((it) => stringifyYaml(it));
    expect(
      refusedBySchema('vendor.gitlab-ci', {
        'header.yml': header,
        'jobs.yml': jobs,
        'guide.yml': stringifyYaml(INCLUDE),
        'policies.yml': stringifyYaml({ veranda: { ...JOBS.veranda, ...POLICY_JOB.veranda } }),
        'broken-header.yml': replaced(header, 'default:', 'fallback:'),
        'broken-jobs.yml': replaced(jobs, 'entrypoint:', 'entry:'),
      }),
    ).toEqual(['broken-header.yml', 'broken-jobs.yml']);
  });

  it("ShellCheck passes GitLab's script for any POSIX shell, and fails a broken one", () => {
    const good = [...POLICY_JOB.veranda.before_script, ...JOBS.veranda.script].join('\n');
    const broken = replaced(good, '"$CI_PROJECT_DIR"', '$CI_PROJECT_DIR');
    expect(lint('shellcheck', ['--shell=sh', '--format=json'], { good, broken })).toMatchObject([
      { file: 'broken', code: 2086 },
    ]);
  });
});
