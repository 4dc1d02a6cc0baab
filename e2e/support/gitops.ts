import { resolve } from 'node:path';
import type { Revision } from '@veranda/api';
import { filesFromTexts, textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { bareRepository, corpusPath, git, pushFolder } from '@veranda/testing';
import type { Client } from './client';

/** The demo's repository: two applications with three overlays each, a chart, and Flux's objects. */
export const SHOP = textsOf(readFolder(resolve('apps/server/demo/gitops')));

export function remoteWith(texts: Record<string, string>): string {
  const remote = bareRepository();
  pushFolder(remote, '', filesFromTexts(texts));
  return remote;
}

/** With `main` at one of its steps. */
export function monorepoAt(step: number): string {
  const remote = bareRepository();
  git(remote, 'fetch', '--quiet', corpusPath('gitops', 'monorepo.bundle'), 'refs/tags/*:refs/tags/*');
  git(remote, 'branch', 'main', `step-${step}`);
  return remote;
}

/** A draft of the package `.`. */
export function draftIn(api: Client, repository: string, name: string): Promise<Revision> {
  return api.create(`${repository}/./${name}`, { type: 'copy', from: `${repository}.main` });
}
