import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { gitBackend, listen } from '@veranda/store/testing/git-http-server';
import { scratchFolder } from '@veranda/testing';

const ALL_HOSTS = ['https://', 'ssh://', 'git@'];

/**
 * Serves a bare repository until the test ends. In the git config that this gives, each of `remotes` leads to it, and
 * every other address to nothing on the same server, so that no real host is ever asked.
 */
export async function hostAs(repository: string, remotes: readonly string[]): Promise<string> {
  const origin = `http://127.0.0.1:${await listen(createServer(gitBackend(dirname(repository))))}`;
  const rule = (url: string, prefixes: readonly string[]): string =>
    `[url "${url}"]\n${prefixes.map((prefix) => `insteadOf = ${prefix}\n`).join('')}`;
  const config = join(scratchFolder(), 'gitconfig');
  writeFileSync(config, rule(`${origin}/${basename(repository)}`, remotes) + rule(`${origin}/none/`, ALL_HOSTS));
  return config;
}
