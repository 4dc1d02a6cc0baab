import { execFile } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { git, scratchFolder } from '@veranda/testing';
import { expect, it } from 'vitest';
import { Server } from '../support/server';
import { configMapYaml } from '../support/variants';

const GENERATED = ['.git', 'node_modules', 'dist', 'test-results', 'playwright-report'];
const INSTALL_TIMEOUT_MS = 600_000;

// As in a terminal: `npm test` passes on where the checkout is, and Vitest would ask for a development build.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_config_.*prefix|NODE_ENV)$/.test(name)),
);

async function run(cwd: string, program: string, ...args: string[]) {
  return (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();
}

/** Of what is built already. Packing would run `prepare` again, which the install from git covers. */
async function tarballIn(folder: string) {
  cpSync('dist', join(folder, 'dist'), { recursive: true });
  cpSync('package.json', join(folder, 'package.json'));
  await run(folder, 'npm', 'pkg', 'delete', 'scripts.prepare');
  return join(folder, await run(folder, 'npm', 'pack', '--silent'));
}

async function repositoryIn(folder: string) {
  cpSync('.', folder, { recursive: true, filter: (path) => !GENERATED.includes(basename(path)) });
  git(folder, 'init', '--quiet');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--message=Release');
  return `git+file://${folder}`;
}

it.each([
  ['a packed tarball', tarballIn],
  ['a git URL', repositoryIn],
])(
  'installs from %s, and does the main job without the checkout',
  { timeout: INSTALL_TIMEOUT_MS },
  async (_source, specOf) => {
    const [checkout, prefix] = [scratchFolder(), scratchFolder()];
    await run(prefix, 'npm', 'install', '--global', '--prefer-offline', '--prefix', prefix, await specOf(checkout));
    rmSync(checkout, { recursive: true });
    const command = join(prefix, 'bin', 'veranda');
    expect(await run(prefix, command, '--version')).toMatch(/^\d+\.\d+\.\d+$/);

    const work = scratchFolder();
    const map = (size: string) => configMapYaml('web', { size });
    const pipeline = 'pipeline:\n  mutators:\n    - image: set-namespace:v0.4\n      configMap: { namespace: shop }\n';
    writeFileSync(join(work, 'Kptfile'), `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n${pipeline}`);
    writeFileSync(join(work, 'web.yaml'), map('small'));
    git(work, 'init', '--quiet');
    git(work, 'add', '--all');
    git(work, 'commit', '--quiet', '--message=First');
    writeFileSync(join(work, 'web.yaml'), map('large'));
    await expect(run(work, command, 'diff', 'HEAD', '--cache-dir', scratchFolder())).rejects.toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/data.size\n- +small\n\+ +large/),
    });
    await run(work, command, 'render');
    expect(readFileSync(join(work, 'web.yaml'), 'utf8')).toContain('namespace: shop');

    const server = await Server.start({ command, demo: true });
    try {
      const { api, url } = server;
      const script = /src="(\/assets\/.+?\.js)"/.exec(await (await fetch(url)).text())![1];
      expect((await fetch(url + script)).headers.get('content-type')).toContain('javascript');

      expect(await run(work, command, 'get', 'repositories', '--server', url)).toContain('demo-sites');

      const { items } = await api.call('GET /inbox', { query: { wait: 'true' } });
      const site = items.find(
        ({ kind, revision }) => kind === 'upgrade' && revision.package.includes('lisbon'),
      )!.revision;
      const source = { type: 'upgrade', from: site.id, to: site.upstream!.newer!.id } as const;
      const draft = await api.create(`${site.repository}/${site.package}/upgrade`, source);
      const conflicts = (await api.conflicts(draft)).items;
      expect(conflicts).not.toEqual([]);
      const settled = await api.resolve(draft, ...conflicts.map(({ id }) => ({ id, take: 'local' as const })));
      expect(await api.publish(settled)).toMatchObject({ lifecycle: 'Published', revision: site.revision + 1 });
    } finally {
      await server.stop();
    }
  },
);
