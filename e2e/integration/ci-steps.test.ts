import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { filesFromTexts } from '@veranda/krm';
import {
  git,
  type HostDouble,
  hasProgram,
  policyYaml,
  scratchFolder,
  scratchFolderWith,
  startGitHubDouble,
  startGitLabDouble,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ACTION, GITLAB_HEADER, GITLAB_JOBS, withInputs } from '../support/ci-steps';
import { VERANDA } from '../support/server';

const WEB = 'apps/web/deployment.yaml';
const TOPIC = 'fix/$(false)"`x`';

const deployment = (name: string, replicas: number | string) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}}
spec:
  replicas: ${replicas}
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec: {containers: [{name: app, image: "app:1"}]}
`;
const configMap = (name: string, data: object) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });

/** The exit code and the log. The double answers from this process, so nothing here may block. */
async function run(program: string, args: string[], cwd: string, variables: object = {}) {
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), ...variables };
  const { code = 0, stdout, stderr } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => error);
  return { code, log: stdout + stderr };
}

/** The base branch moves on after the topic has left it, and that change is not the topic's. */
async function openPullRequest(
  host: HostDouble,
  change: Record<string, string>,
  { isFork = false, base = 'main', files = {}, name } = {},
) {
  const repository = await host.createRepository(name);
  const mergeBase = await repository.commit(base, {
    [WEB]: deployment('web', 2),
    'apps/other/deployment.yaml': deployment('other', 2),
    ...files,
  });
  const source = isFork ? await repository.fork() : repository;
  await source.commit(TOPIC, change, { from: base });
  await source.commit(TOPIC, { 'README.md': 'A second commit.' });
  const tip = await repository.commit(base, { 'apps/other/deployment.yaml': deployment('other', 7) });
  const number = await source.openPullRequest(TOPIC, base);
  const comments = async () => (await repository.comments(number)).map(({ body }) => body);
  return {
    ...{ repository, base, mergeBase, tip, number, isFork, comments },
    push: (files: Record<string, string>) => source.commit(TOPIC, files),
    head: () => source.tip(TOPIC)!,
    /** As the host makes it. */
    trialMerge(head: string) {
      const tree = git(repository.folder, 'merge-tree', '--write-tree', tip, head);
      const merge = git(repository.folder, 'commit-tree', '-p', tip, '-p', head, '-m', 'Merge', tree);
      git(repository.folder, 'update-ref', `refs/trial/${merge}`, merge);
      return merge;
    },
    /** One commit deep, with the job's token in the remote's address. */
    checkOut(commit: string) {
      const folder = scratchFolder();
      git(folder, 'init', '--quiet');
      git(folder, 'fetch', '--quiet', '--depth=1', `file://${repository.folder}`, commit);
      git(folder, 'checkout', '--quiet', commit);
      git(folder, 'remote', 'add', 'origin', repository.url.replace('//', `//job:${host.tokens.reader}@`));
      return folder;
    },
  };
}

type Pull = Awaited<ReturnType<typeof openPullRequest>>;

describe("GitHub's action", () => {
  let host: HostDouble;
  beforeAll(async () => {
    host = await startGitHubDouble();
  });
  afterAll(() => host.stop());

  /** Runs the action's last step as a runner would. The one before it makes the build that these tests have. */
  async function job(pull: Pull, inputs = {}, { head = pull.head(), name = 'pull_request' } = {}) {
    const path = new URL(pull.repository.url).pathname.slice(1, -'.git'.length);
    const merge = pull.trialMerge(head);
    const [workspace, temp] = [pull.checkOut(merge), scratchFolder()];
    const event = {
      pull_request: {
        number: pull.number,
        base: { ref: pull.base, sha: pull.mergeBase },
        head: { ref: TOPIC, sha: head, repo: { full_name: pull.isFork ? 'colleague/fork' : path } },
      },
      merge_group: { base_sha: pull.tip, base_ref: `refs/heads/${pull.base}` },
    };
    writeFileSync(join(temp, 'event.json'), JSON.stringify({ [name]: event[name] }));
    writeFileSync(join(temp, 'summary.md'), '');
    mkdirSync(join(temp, 'ci/github'), { recursive: true });
    symlinkSync(dirname(VERANDA), join(temp, 'dist'));
    const step = withInputs(ACTION.runs.steps.at(-1)!, ACTION.inputs, { token: host.tokens.veranda, ...inputs });
    const result = await run('bash', ['-eo', 'pipefail', '-c', step.run], join(workspace, step['working-directory']!), {
      ...step.env,
      GITHUB_ACTIONS: 'true',
      GITHUB_ACTION_PATH: join(temp, 'ci/github'),
      GITHUB_EVENT_NAME: name,
      GITHUB_EVENT_PATH: join(temp, 'event.json'),
      GITHUB_REPOSITORY: path,
      GITHUB_RUN_ID: '7',
      GITHUB_SERVER_URL: host.server,
      GITHUB_SHA: merge,
      GITHUB_STEP_SUMMARY: join(temp, 'summary.md'),
      GITHUB_WORKSPACE: workspace,
    });
    const commands = result.log.replace(/^::stop-commands::(.+)$.*?^::\1::$/ms, '').match(/^[ \t]*::.*|##\[.*/gm) ?? [];
    return { ...result, commands, summary: readFileSync(join(temp, 'summary.md'), 'utf8') };
  }

  it('passes a difference, fails a finding and an error, and keeps one comment on the latest', async () => {
    const pull = await openPullRequest(host, { [WEB]: deployment('web', 3) });
    const first = pull.head();
    const passed = await job(pull);
    expect(passed).toMatchObject({ code: 0, commands: [] });
    expect(passed.summary).toMatch(/^### Passed.* 1 changed target\n.*spec.replicas\n- +2\n\+ +3\n/s);
    expect(passed.summary).not.toContain('other');
    expect(await pull.comments()).toEqual([expect.stringContaining(passed.summary.trim())]);

    const second = await pull.push({ [WEB]: deployment('web', 9) });
    const folder = scratchFolderWith(
      filesFromTexts({ '$(false) "rules"/few.yaml': policyYaml('few', 'object.spec.replicas < 5') }),
    );
    expect(await job(pull, { policies: join(folder, '$(false) "rules"') })).toMatchObject({
      code: 1,
      commands: [expect.stringMatching(/^::error file=apps\/web\/deployment.yaml,line=5::.*Keep to few/)],
    });
    expect(await job(pull, {}, { head: first })).toMatchObject({ code: 0, log: expect.stringContaining('newer') });
    expect(await pull.comments()).toEqual([expect.stringMatching(`### Failed[^]*Keep to few[^]*${second}`)]);

    expect(await job(pull, { policies: 'gone' })).toMatchObject({ code: 2, log: expect.stringContaining('"gone"') });
    expect(await pull.comments()).toEqual([expect.stringContaining('could not be checked')]);
  });

  it("does without a comment where a fork's token is refused, but not where its own is", async () => {
    const refused = { token: host.tokens.reader };
    const fork = await openPullRequest(host, { [WEB]: deployment('web', 3) }, { isFork: true });
    expect(await job(fork, refused)).toMatchObject({ code: 0, summary: expect.stringContaining('spec.replicas') });
    expect(await fork.comments()).toEqual([]);
    expect(await job(await openPullRequest(host, { [WEB]: deployment('web', 3) }), refused)).toMatchObject({
      code: 2,
      log: expect.stringContaining('pull-requests: write'),
    });
  });

  it("fits a large change into a comment, and keeps the change's text from the runner", async () => {
    const long = Array.from({ length: 40 }, (_, at) => `##[error]${at} ${'é'.repeat(200)}`).join('\n');
    const maps = Array.from({ length: 12 }, (_, at) => at);
    const mapsWith = (text: string) =>
      Object.fromEntries(maps.map((at) => [`::error::${at}/map.yaml`, configMap(`m${at}`, { text: text + at })]));
    const badKey = { '::a,b/map.yaml': configMap('bad', { '\n::warning::x': '' }) };
    const pull = await openPullRequest(host, { ...mapsWith(long), ...badKey }, { files: mapsWith('a\nb') });
    const { code, commands, log } = await job(pull);
    expect([code, log.length > 100_000]).toEqual([1, true]);
    expect(commands.length).toBeGreaterThan(0);
    for (const command of commands) expect(command).toMatch(/^::error file=%3A%3Aa%2Cb\/map.yaml,line=1::/);
    expect(await pull.comments()).toEqual([expect.stringMatching(/### Failed.*Run `?veranda diff/s)]);
  });

  it('judges a merge group without a comment, and refuses pull_request_target', async () => {
    const pull = await openPullRequest(host, { [WEB]: deployment('web', 'many') });
    expect(await job(pull, {}, { name: 'merge_group' })).toMatchObject({
      code: 1,
      summary: expect.stringContaining('in 1 changed target'),
    });
    expect(await job(pull, {}, { name: 'pull_request_target' })).toMatchObject({
      code: 2,
      log: expect.stringContaining('not on pull_request_target'),
    });
    expect(await pull.comments()).toEqual([]);
  });
});

describe("GitLab's template", () => {
  let host: HostDouble;
  beforeAll(async () => {
    host = await startGitLabDouble({ subPath: '/gitlab' });
  });
  afterAll(() => host.stop());

  async function job(pull: Pull, inputs = {}, { type = 'detached', token = host.tokens.veranda } = {}) {
    const isMerged = type !== 'detached';
    const commit = isMerged ? pull.trialMerge(pull.head()) : pull.head();
    const [workspace, bin] = [pull.checkOut(commit), scratchFolder()];
    writeFileSync(join(bin, 'veranda'), `#!/bin/sh\nexec "${process.execPath}" "${VERANDA}" "$@"\n`, { mode: 0o755 });
    const { veranda } = withInputs(GITLAB_JOBS, GITLAB_HEADER.spec.inputs, { image: 'veranda', ...inputs });
    return run('sh', ['-ec', veranda!.script.join('\n')], workspace, {
      ...veranda!.variables,
      PATH: bin + delimiter + process.env.PATH,
      VERANDA_COMMENT_TOKEN: token,
      GITLAB_CI: 'true',
      CI_COMMIT_SHA: commit,
      CI_JOB_URL: `${host.server}/jobs/7`,
      CI_MERGE_REQUEST_DIFF_BASE_SHA: pull.mergeBase,
      CI_MERGE_REQUEST_EVENT_TYPE: type,
      CI_MERGE_REQUEST_IID: String(pull.number),
      CI_MERGE_REQUEST_PROJECT_ID: '1',
      CI_MERGE_REQUEST_PROJECT_URL: pull.repository.url.slice(0, -'.git'.length),
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: isMerged ? pull.head() : '',
      CI_MERGE_REQUEST_SOURCE_PROJECT_ID: pull.isFork ? '2' : '1',
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: pull.base,
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: isMerged ? pull.tip : '',
      CI_PROJECT_DIR: workspace,
      CI_SERVER_URL: host.server,
    });
  }

  it('compares with the right base in each kind of pipeline, and comments only once something changes', async () => {
    const pull = await openPullRequest(host, { 'NOTES.md': 'Words.' });
    expect(await job(pull)).toEqual({ code: 0, log: 'No target changes\n' });
    expect(await pull.comments()).toEqual([]);

    await pull.push({ [WEB]: deployment('web', 3) });
    expect(await job(pull, {}, { type: 'merged_result' })).toMatchObject({ code: 0 });
    expect(await pull.comments()).toEqual([expect.stringMatching(/### Passed.* 1 changed target\n.*apps\/web/s)]);

    const undone = await pull.push({ [WEB]: deployment('web', 2) });
    expect(await job(pull)).toMatchObject({ code: 0 });
    expect(await pull.comments()).toEqual([expect.stringMatching(`### No target changes[^]*${undone}`)]);
  });

  it("fails a fork's finding without a token, and shows no token of the job", async () => {
    const pull = await openPullRequest(host, { [WEB]: deployment('web', 'many') }, { isFork: true });
    const { code, log } = await job(pull, {}, { token: '' });
    expect([code, await pull.comments()]).toEqual([1, []]);
    expect(log).toMatch(/apps\/web\/deployment.yaml:5: error.*VERANDA_COMMENT_TOKEN is not set/s);
    expect(log).not.toContain(host.tokens.reader);
  });

  it.skipIf(!hasProgram('kustomize'))(
    'takes the change for that of the branch which it is for, whatever its name',
    async () => {
      const application = JSON.stringify({
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Application',
        metadata: { name: 'shop' },
        spec: {
          source: {
            repoURL: `${host.server}/dev/live.git`,
            targetRevision: 'production',
            path: 'apps/web',
            kustomize: { namePrefix: 'live-' },
          },
          destination: { namespace: 'shop' },
        },
      });
      const pull = await openPullRequest(
        host,
        { [WEB]: deployment('web', 3) },
        {
          base: 'production',
          files: { 'argo/shop.yaml': application, 'apps/web/kustomization.yaml': 'resources: [deployment.yaml]' },
          name: 'live',
        },
      );
      expect(await job(pull)).toMatchObject({ code: 0, log: expect.stringContaining('Deployment/live-web') });
    },
  );

  it('keeps a comment for each folder', async () => {
    const pull = await openPullRequest(host, {
      [WEB]: deployment('web', 3),
      '-my $HOME/a/map.yaml': configMap('a', {}),
    });
    for (const directory of ['apps', '-my $HOME']) expect(await job(pull, { directory })).toMatchObject({ code: 0 });
    expect(await pull.comments()).toEqual([
      expect.stringMatching(/ 1 changed target\n.*Deployment/s),
      expect.stringMatching(/ 1 changed target\n.*ConfigMap/s),
    ]);
  });
});
