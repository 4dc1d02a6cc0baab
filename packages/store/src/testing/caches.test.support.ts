import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, scratchFolder } from '@veranda/testing';
import { expect, onTestFinished } from 'vitest';
import {
  credentialsSchema,
  GitCache,
  type GitCacheOptions,
  type GitCredential,
  GitCredentials,
  type PackageStore,
} from '../index';

/** A cache that is closed when the test ends. Each one stands for a replica of the server. */
export function newCache(options: GitCacheOptions = {}, folder: string = scratchFolder()): GitCache {
  const cache = new GitCache(folder, options);
  onTestFinished(() => cache.close());
  return cache;
}

export function storeOn(url: string, cache: GitCache = newCache(), directory = ''): PackageStore {
  return cache.openStore({ url, branch: 'main', directory });
}

export function writeScript(path: string, body: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return path;
}

export function allRefs(remote: string): string {
  return git(remote, 'for-each-ref');
}

export function fileWith(text: string): string {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, text);
  return file;
}

/** The credential `team`, from settings as the config file has them. */
export function namedCredential(settings: object): GitCredential {
  const all = credentialsSchema.parse([{ name: 'team', ...settings }]);
  return new GitCredentials(all, { placeOf: () => expect.unreachable(), ignoresUnknown: false }).named('team');
}
