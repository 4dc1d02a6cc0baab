import { readFile } from 'node:fs/promises';
import { messageOf, VerandaError } from '@veranda/krm';
import { z } from 'zod';
import type { KubeClient } from '../cluster/kube-client';
import { pathTo } from '../cluster/kube-object';
import { isSsh } from './scope';
import type { CredentialSettings } from './settings';

/** What a credential holds. It must reach nothing but the environment and the files of one git command. */
export interface Secrets {
  readonly username?: string | undefined;
  readonly password?: string | undefined;
  readonly bearerToken?: string | undefined;
  readonly ca?: string | undefined;
  readonly sshKey?: string | undefined;
  readonly knownHosts?: string | undefined;
}

/** Where a credential's Secret is, if it has one. */
export interface SecretPlace {
  readonly client: KubeClient;
  readonly name: string;
  /** By default, the client's own. */
  readonly namespace: string | undefined;
}

const secretObject = z.object({ data: z.record(z.string(), z.string()).default({}) });

/** What the files hold wins over what the Secret does. */
export async function readSecrets(settings: CredentialSettings, place: SecretPlace | undefined): Promise<Secrets> {
  try {
    const kept = place ? await readSecretObject(place) : {};
    const read = async (file: string | undefined, key: string): Promise<string | undefined> =>
      file === undefined ? kept[key] : readSecretFile(file);
    const secrets = {
      username: settings.username ?? kept.username,
      password: await read(settings.tokenFile, 'password'),
      bearerToken: settings.tokenFile ? undefined : kept.bearerToken,
      ca: await read(settings.caFile, 'ca.crt'),
      sshKey: await read(settings.sshKeyFile, 'ssh-privatekey'),
      knownHosts: await read(settings.knownHostsFile, 'known_hosts'),
    };
    const fault = isSsh(settings.url) ? sshFault(secrets) : httpFault(secrets);
    if (fault) throw new Error(fault);
    return secrets;
  } catch (error) {
    const message = `The credential "${settings.name}" cannot be used. ${messageOf(error)}`;
    throw new VerandaError('unreachable', 'unreadable-credential', message);
  }
}

export async function readSecretFile(file: string): Promise<string> {
  const text = cleaned(await readFile(file, 'utf8'));
  if (text === '') throw new Error(`${file} is empty.`);
  if (text.includes('\0')) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

async function readSecretObject({ client, name, namespace }: SecretPlace): Promise<Partial<Record<string, string>>> {
  const path = pathTo('v1', namespace ?? (await client.defaultNamespace()), 'secrets', name);
  const { data } = await client.call(path, secretObject);
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, cleaned(Buffer.from(value, 'base64').toString())]),
  );
}

/** Editors and `echo` add line ends and byte order marks, which neither a host nor ssh accepts. */
function cleaned(text: string): string {
  return text.trim().replaceAll('\r\n', '\n');
}

function httpFault({ password, bearerToken, ca }: Secrets): string | undefined {
  if (!password && !bearerToken && !ca) return 'Its Secret has none of `password`, `bearerToken` and `ca.crt`.';
  if (/\p{Cc}/u.test(`${password}${bearerToken}`)) return 'Its token must be one line of text.';
  if (ca && !ca.includes('-----BEGIN CERTIFICATE-----')) return 'Its certificate authority must be in PEM format.';
  return undefined;
}

function sshFault({ sshKey, knownHosts }: Secrets): string | undefined {
  if (!sshKey?.includes('PRIVATE KEY-----')) return 'It has no private key in `sshKeyFile` or `ssh-privatekey`.';
  if (!knownHosts) return "It needs the host's key, in `knownHostsFile` or `known_hosts`.";
  return undefined;
}
