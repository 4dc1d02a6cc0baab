import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type HostedRepository, type HostUnderTest, type Protection, scratchFolder } from '@veranda/testing';
import type { Client } from './client';

/** The settings of a server that signs in to the host with the credential `host`. */
export function configFor(host: HostUnderTest): { credentials: object[] } {
  const tokenFile = join(scratchFolder(), 'token');
  writeFileSync(tokenFile, host.tokens.veranda);
  return { credentials: [{ name: 'host', url: host.server, tokenFile, caFile: host.caFile }] };
}

/** Registers a new repository of the host, whose `main` has these files and is protected. */
export async function registerProtected(
  api: Client,
  host: HostUnderTest,
  name: string,
  files: Record<string, string>,
  protection: Protection = {},
): Promise<HostedRepository> {
  const remote = await host.createRepository();
  await remote.commit('main', files);
  await remote.protect('main', protection);
  await api.register(name, { url: remote.url, credentials: { secret: 'host' } });
  return remote;
}
