import { readFileSync } from 'node:fs';
import type { ApiAccess } from '@veranda/store';
import type { HostAccount, HostedBranches, HostUnderTest } from '@veranda/testing';
import type { GitHost } from '../git-host';
import { hostFinder } from '../hosts';

export const TEXT = { title: 'Publish web', body: 'It changes one file.' };

export function accessTo(server: HostUnderTest, account: HostAccount = 'veranda'): () => Promise<ApiAccess> {
  const ca = server.caFile && readFileSync(server.caFile, 'utf8');
  return async () => ({ account, token: server.tokens[account], ca });
}

export async function hostOf(
  server: HostUnderTest,
  { url }: HostedBranches,
  account: HostAccount = 'veranda',
  // Only the real host needs time.
  finder = hostFinder({ clock: Date, ...(server.kind !== 'gitea' && { sleep: async () => {} }) }),
): Promise<GitHost> {
  const host = await finder.find(url, accessTo(server, account));
  if (!host) throw new Error(`No host was found for ${url}.`);
  return host;
}
