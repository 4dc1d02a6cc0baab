import { execFile, spawnSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, filesFromTexts, folderOf, isKustomizationPath, parseYaml } from '@veranda/krm';
import { Kustomize, kustomizeSettingsSchema, treeOf } from '@veranda/kustomize';
import { GitCache, parseGitAddress } from '@veranda/store';
import { readFolder } from '@veranda/store/folder';
import { deployableBuild } from '@veranda/targets';
import {
  bareRepository,
  corpusPath,
  findProgram,
  hasCorpus,
  hasProgram,
  pushFolder,
  scratchFolder,
  scratchFolderWith,
} from '@veranda/testing';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { hostAs } from '../support/git-hosts';
import { WEB } from '../support/samples';
import { VERANDA } from '../support/server';

const dataOf = (text: string) => parseYaml(text).parts.flatMap(({ document }) => document.value ?? []);

function build(target: string, { flags = [] as string[], cache = scratchFolder(), gitConfig = '' } = {}) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: gitConfig || join(cache, 'none') };
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const args = [VERANDA, 'build', target, '--cache-dir', cache, ...flags];
    const child = execFile(process.execPath, args, { env, maxBuffer: 2 ** 26 }, (_error, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}

function folderWith(texts: Record<string, string>) {
  return scratchFolderWith(filesFromTexts(texts));
}

describe.skipIf(!hasCorpus() || !hasProgram('kustomize'))('real kustomize trees', () => {
  const SPELLINGS = [
    'github.com/acme/infra/DIR?ref=v1',
    'https://github.com/acme/infra//DIR?ref=v1',
    'https://github.com/acme/infra//DIR/?version=v1&timeout=90s&submodules=false',
    'https://github.com/acme/infra/tree/main/DIR',
    'git@github.com:acme/infra/DIR',
    'git@github.com/acme/infra//DIR',
    'ssh://git@github.com:acme/infra//DIR?ref=COMMIT',
    'ssh://git@github.com/acme/infra/DIR',
    'git::ssh://git@github.com/acme/infra//DIR',
    'https://git.example.com/acme/infra.git/DIR@v1',
    'https://gitlab.example.com/group/sub/infra//DIR',
    'ssh://git@git.example.com:2222/acme/infra.git/DIR',
    'https://me@dev.azure.com/acme/platform/_git/infra/DIR?ref=v1',
    'file://REPOSITORY//DIR?ref=v1',
  ];
  const expected = new Map<string, unknown[]>();
  const unbuildable: string[] = [];
  let [repository, commit] = ['', ''];
  const spell = (spelling: string, folder: string) =>
    spelling.replace('DIR', folder).replace('COMMIT', commit).replace('REPOSITORY', repository);
  const host = () => {
    const remotes = SPELLINGS.slice(0, -1).map((spelling) => parseGitAddress(spell(spelling, 'any')).remote);
    return hostAs(repository, remotes);
  };

  beforeAll(() => {
    const files: Files = readFolder(corpusPath('kustomize'));
    repository = bareRepository();
    commit = pushFolder(repository, 'trees', files, 'v1');
    for (const folder of [...files.keys()].filter(isKustomizationPath).map(folderOf)) {
      const { status, stdout } = spawnSync('kustomize', ['build', corpusPath('kustomize', folder)], {
        encoding: 'utf8',
      });
      if (status === 0) expected.set(folder, dataOf(stdout));
      else unbuildable.push(folder);
    }
    expect(expected.get('notebook-controller/overlays/kubeflow')).toHaveLength(12);
    expect(expected.get('argo-cd/manifests/ha/cluster-install')).toHaveLength(41);
  });

  it('build from the disk as kustomize builds them, and fail where it fails', async () => {
    for (const [folder, data] of expected) {
      const { status, stdout, stderr } = await build(corpusPath('kustomize', folder));
      expect(status, stderr).toBe(0);
      expect(dataOf(stdout), folder).toEqual(data);
    }
    for (const folder of unbuildable) {
      expect(await build(corpusPath('kustomize', folder)), folder).toMatchObject({ status: 1, stdout: '' });
    }
  });

  it('build the same as remote bases, in every family of spellings', async () => {
    const git = new GitCache(scratchFolder(), { env: { GIT_CONFIG_GLOBAL: await host() } });
    onTestFinished(() => git.close());
    const kustomize = new Kustomize({ git, settings: kustomizeSettingsSchema.parse({}) });
    for (const [folder, data] of expected) {
      for (const address of SPELLINGS.map((spelling) => spell(spelling, `trees/${folder}`))) {
        const overlay = treeOf(filesFromTexts({ 'kustomization.yaml': `resources:\n- ${address}\n` }));
        expect(dataOf(deployableBuild((await kustomize.build(overlay, '')).text)), address).toEqual(data);
      }
    }
  });

  it('build by address, side by side on one cache, and then without a fetch', async () => {
    const options = { cache: scratchFolder(), gitConfig: await host() };
    const folder = 'argo-cd/manifests/ha/cluster-install';
    const addresses = SPELLINGS.slice(0, 3).map((spelling) => spell(spelling, `trees/${folder}`));
    const runs = await Promise.all(addresses.map((address) => build(address, options)));
    for (const { stdout, stderr } of runs) expect(dataOf(stdout), stderr).toEqual(expected.get(folder));
    // Its CRDs have an old version.
    expect(runs.map(({ stderr }) => stderr.replace(/.*: warning: .*\n/g, '')).join('')).toBe(
      'Fetching https://github.com/acme/infra at v1\n',
    );
  });
});

describe.skipIf(!hasProgram('kustomize'))('veranda build', () => {
  const OVERLAID = {
    ...WEB,
    'kustomization.yaml': 'resources: [deployment.yaml, package-context.yaml]\n',
    'setters.yaml': WEB['setters.yaml'].replace('1.0', '2.0'),
  };
  const rendered = { spec: { template: { spec: { containers: [{ image: 'example.com/web:2.0' }] } } } };

  it('renders first, on the disk and by address, and writes nothing', async () => {
    const [folder, repository] = [folderWith(OVERLAID), bareRepository()];
    pushFolder(repository, 'web', filesFromTexts(OVERLAID), 'web/v1');
    for (const target of [folder, `${repository}/web@v1`]) {
      expect(dataOf((await build(target)).stdout)).toMatchObject([rendered]);
    }
    expect(readFolder(folder)).toEqual(filesFromTexts(OVERLAID));
  });

  it('renders the package around an overlay', async () => {
    const { 'deployment.yaml': deployment, 'kustomization.yaml': _, ...rest } = OVERLAID;
    const folder = folderWith({
      ...rest,
      'base/deployment.yaml': deployment,
      'base/kustomization.yaml': 'resources: [deployment.yaml]\n',
      'prod/kustomization.yaml': 'resources: [../base]\nnamePrefix: prod-\n',
    });
    expect(dataOf((await build(join(folder, 'prod'))).stdout)).toMatchObject([
      { ...rendered, metadata: { name: 'prod-web' } },
    ]);
  });

  it('repeats a build from the cache until a file or the program changes, and saves no secret', async () => {
    const [cache, programs, folder] = [scratchFolder(), scratchFolder(), scratchFolder()];
    const real = findProgram('kustomize');
    const install = (remark: string) => {
      const script = `#!/bin/sh\n# ${remark}\n[ "$1" = build ] && echo >> ${programs}/runs\nexec ${real} "$@"\n`;
      writeFileSync(join(programs, 'kustomize'), script, { mode: 0o755 });
    };
    vi.stubEnv('PATH', `${programs}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const runsOf = async (generator: string, value: string, ...flags: string[]) => {
      writeFileSync(join(programs, 'runs'), '');
      writeFileSync(join(folder, 'kustomization.yaml'), `${generator}:\n- name: web\n  literals: [mode=${value}]\n`);
      const { stdout } = await build(folder, { cache, flags });
      expect(dataOf(stdout)).toMatchObject([{ data: { mode: generator === 'secretGenerator' ? btoa(value) : value } }]);
      return statSync(join(programs, 'runs')).size;
    };
    install('first');
    expect(await runsOf('configMapGenerator', 'fast')).toBe(1);
    expect(await runsOf('configMapGenerator', 'fast')).toBe(0);
    expect(await runsOf('configMapGenerator', 'fast', '--refresh')).toBe(1);
    expect(await runsOf('configMapGenerator', 'slow')).toBe(1);
    install('upgraded');
    expect(await runsOf('configMapGenerator', 'fast')).toBe(1);
    expect([await runsOf('secretGenerator', 'hush'), await runsOf('secretGenerator', 'hush')]).toEqual([1, 1]);
  });

  it('prints what can be deployed of a package without a kustomization', async () => {
    expect(dataOf((await build(folderWith(WEB))).stdout)).toMatchObject([{ kind: 'Deployment' }, { kind: 'Service' }]);
  });

  it('prints the resources in subfolders as they are written, and says that their kustomizations were not run', async () => {
    const files = { 'base/web.yaml': WEB['service.yaml'], 'base/kustomization.yaml': 'resources: [web.yaml]\n' };
    const { stdout, stderr } = await build(folderWith(files));
    expect(dataOf(stdout)).toMatchObject([{ kind: 'Service' }]);
    expect(stderr).toContain('were not run');
    expect(await build(folderWith({ ...files, 'base/web.yaml': 'a: [' }))).toMatchObject({ status: 1, stdout: '' });
  });

  it('names the file and line of a patch that fails, and of one that matches nothing', async () => {
    const patched = (name: string) =>
      folderWith({
        'web.yaml': WEB['deployment.yaml'],
        'flag.yaml': '# Ours.\n- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: --strict\n',
        'kustomization.yaml': `resources: [web.yaml]\npatches:\n- path: flag.yaml\n  target: {name: ${name}}\n`,
      });
    expect(await build(patched('web'))).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('/flag.yaml:2: error: Deployment/web has no `args`'),
    });
    expect(await build(patched('shop'))).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('/kustomization.yaml:4: warning: No resource matches `shop`'),
    });
    expect(await build(patched('shop'), { flags: ['--strict'] })).toMatchObject({ status: 1, stdout: '' });
  });

  it('prints nothing for a broken file, a failed render or a folder that is not there', async () => {
    const broken = { 'web.yaml': 'kind: [Deployment\n' };
    const faults = [
      [folderWith(broken), /web.yaml:\d+.*error/],
      [folderWith({ ...OVERLAID, ...broken }), /web.yaml:\d+.*error.*\nThe render of .* failed/],
      ['v1.2/missing', /v1.2\/missing is not a folder/],
    ] as const;
    for (const [target, message] of faults) {
      expect(await build(target)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
    }
  });
});
