import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, type HostedRepository, type HostUnderTest, type Protection, scratchFolder } from '@veranda/testing';
import { expect } from 'vitest';
import type { Revision } from '../catalog/revision';
import { approve, propose } from '../revisions/review/lifecycle';
import { APPROVER, type Harness, type HarnessOptions, intentOf, startHarness } from '../testing/harness';
import type { PullRequestState } from './state';

export const KPTFILE_TEXT = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';

/** With lines between its values, so that git merges changes to both. */
export function settings(name: string): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  image: old\n  a: x\n  b: x\n  c: x\n  limit: small\n`;
}

export function optionsFor(host: HostUnderTest, account: keyof HostUnderTest['tokens'] = 'veranda'): HarnessOptions {
  const tokenFile = join(scratchFolder(), 'token');
  writeFileSync(tokenFile, host.tokens[account]);
  return { credentials: [{ name: 'host', url: host.server, repositories: ['*'], tokenFile, caFile: host.caFile }] };
}

/** The repository `r` on a host, with the kpt package `web` and the folder `app` of the package `.`. */
export class Hosted {
  private constructor(
    readonly veranda: Harness,
    readonly remote: HostedRepository,
  ) {}

  static async open(
    host: HostUnderTest,
    protection: Protection | undefined = {},
    options = optionsFor(host),
    kptfile = KPTFILE_TEXT,
  ): Promise<Hosted> {
    const remote = await host.createRepository();
    await remote.commit('main', {
      'web/Kptfile': kptfile,
      'web/map.yaml': settings('web'),
      'app/map.yaml': settings('app'),
    });
    await remote.protect('main', protection);
    const veranda = await startHarness(options);
    await veranda.register('r', { url: remote.url, credential: 'host' });
    return new Hosted(veranda, remote);
  }

  /** A draft that changes the image, of `web` or of `.`. */
  async draft(
    name: 'web' | '.',
    workspace = 'change',
    old = 'image: old',
    replacement = 'image: new',
  ): Promise<Revision> {
    const from = name === '.' ? 'r.main' : 'r.web.main';
    const draft = await this.veranda.create(`r/${name}/${workspace}`, { type: 'copy', from });
    return this.edit(draft, old, replacement);
  }

  edit(draft: Revision, old: string, replacement: string): Promise<Revision> {
    const path = draft.isPlain ? 'app/map.yaml' : 'map.yaml';
    return this.veranda.replace(draft.including([path]), path, old, replacement);
  }

  async propose(draft: Revision | Promise<Revision>, message?: string): Promise<Revision> {
    return propose(this.veranda.deps, { ...intentOf(await draft), message });
  }

  approve(proposal: Revision): Promise<Revision> {
    return approve(this.veranda.deps, intentOf(proposal, APPROVER));
  }

  /** After catching up with the host. */
  async now({ id }: Pick<Revision, 'id'>): Promise<Revision> {
    await this.veranda.refresh();
    expect(this.veranda.logged).toEqual([]);
    return this.veranda.revision(id);
  }

  async requestOf(revision: Revision): Promise<PullRequestState & { number: number; branch: string }> {
    const state = await this.veranda.deps.publisher.stateOf(revision);
    expect(state).toMatchObject({ problem: undefined });
    return state as PullRequestState & { number: number; branch: string };
  }

  /** The image and the limit in a folder. */
  valuesAt(ref: string, folder: string): string {
    return [...this.git('show', `${ref}:${folder}/map.yaml`).matchAll(/(?:image|limit): (.*)/g)]
      .map(([, value]) => value)
      .join(' ');
  }

  refs(prefix: string): string[] {
    return this.git('for-each-ref', '--format=%(refname:lstrip=2)', prefix).split('\n').filter(Boolean);
  }

  git(...args: string[]): string {
    return git(this.remote.folder, '-c', 'safe.directory=*', '--git-dir=.', ...args);
  }
}
