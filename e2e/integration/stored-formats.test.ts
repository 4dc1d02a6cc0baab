import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, scratchFolder } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ended, reconciledSites, requireDone } from '../support/fleet';
import { Server } from '../support/server';
import { readStored, recordingOf, serverIn } from '../support/stored-format';

describe.each([1])('what a release stored in format %i', (format) => {
  const { archive, answers } = recordingOf(format);

  async function open() {
    const folder = scratchFolder();
    execFileSync('tar', ['-xzf', archive, '-C', folder]);
    const remote = join(folder, 'remotes', 'sites.git');
    const refs = git(remote, 'for-each-ref');
    const server = await Server.start(serverIn(folder));
    onTestFinished(() => server.stop());
    const sites = await reconciledSites(server.api);
    return { api: server.api, remote, refs, sites };
  }

  it('opens whole, and is not rewritten', async () => {
    const { api, remote, refs, sites } = await open();
    expect(await readStored(api)).toMatchObject(JSON.parse(readFileSync(answers, 'utf8')));
    expect(Object.fromEntries(sites.map((site) => [site.package, site.conflicts]))).toEqual({
      conflicted: 1,
      interrupted: 0,
      leaving: 0,
      proposed: 0,
      refused: 0,
    });
    expect(git(remote, 'for-each-ref')).toBe(refs);
  });

  it('lets people finish what they left open', async () => {
    const { api, remote } = await open();
    const deployed = (path: string) => git(remote, 'show', `main:${path}`);
    const next = (site: string) => api.revision(`sites.${site}.packagevariant-2`);

    const [conflict] = (await api.conflicts(await next('conflicted'))).items;
    await api.publish(await api.resolve(await next('conflicted'), { id: conflict!.id, take: 'local' }));
    expect(deployed('conflicted/deployment.yaml')).toContain('memory: 1Gi');
    expect(deployed('conflicted/service.yaml')).toContain('port: 8080');

    const unfinished = (await api.call('GET /jobs')).items.filter(({ done, total }) => done < total);
    expect(unfinished).toHaveLength(2);
    for (const { id } of unfinished)
      requireDone(await ended(api, await api.call('POST /jobs/:id/retry', { params: { id } })));
    for (const site of ['proposed', 'refused', 'interrupted']) await api.step('approve', await next(site));
    for (const site of ['conflicted', 'proposed', 'refused', 'interrupted'])
      expect(deployed(`${site}/settings.yaml`)).toContain('CACHE_TIME: 30s');

    await api.step('reject-deletion', await api.revision('sites.leaving.packagevariant-1'));
    expect(await api.publish(await api.revision('blueprints.tools.first'))).toMatchObject({ revision: 1 });
  });
});
