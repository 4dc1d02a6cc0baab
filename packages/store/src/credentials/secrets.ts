import { createPrivateKey } from 'node:crypto';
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

export interface GitHubApp {
  readonly appId: number | string;
  readonly installationId: number | undefined;
  readonly privateKey: string;
}

/** An app's key stays in this process. Only the tokens that it gets are handed out. */
export interface StoredSecrets extends Secrets {
  readonly app?: GitHubApp;
}

/** A credential for SSH has both: its key for git, and a token for the host's API. */
export type Side = 'ssh' | 'http';

type SecretData = Partial<Record<string, string>>;

/** Where a credential's Secret is, if it has one. */
export interface SecretPlace {
  readonly client: KubeClient;
  readonly name: string;
  /** By default, the client's own. */
  readonly namespace: string | undefined;
}

const secretObject = z.object({ data: z.record(z.string(), z.string()).default({}) });

/** What the files hold wins over what the Secret does. Each side is read alone, so that a lost token does not stop SSH. */
export async function readSecrets(
  settings: CredentialSettings,
  place: SecretPlace | undefined,
  side: Side,
): Promise<StoredSecrets> {
  try {
    const kept = place ? await readSecretObject(place) : {};
    const secrets = await (side === 'ssh' ? sshSecrets : httpSecrets)(settings, kept);
    const fault = side === 'ssh' ? sshFault(secrets) : httpFault(secrets, settings);
    if (fault) throw new Error(fault);
    return secrets;
  } catch (error) {
    const message = `The credential "${settings.name}" cannot be used. ${messageOf(error)}`;
    throw new VerandaError('unreachable', 'unreadable-credential', message);
  }
}

async function sshSecrets({ sshKeyFile, knownHostsFile }: CredentialSettings, kept: SecretData): Promise<Secrets> {
  return {
    sshKey: await read(sshKeyFile, kept['ssh-privatekey']),
    knownHosts: await read(knownHostsFile, kept.known_hosts),
  };
}

async function httpSecrets(settings: CredentialSettings, kept: SecretData): Promise<StoredSecrets> {
  const { username = kept.username, tokenFile, githubApp, caFile } = settings;
  const ca = await read(caFile, kept['ca.crt']);
  if (tokenFile) return { ca, username, password: await readSecretFile(tokenFile) };
  if (!githubApp && !kept.githubAppID) return { ca, username, password: kept.password, bearerToken: kept.bearerToken };
  // Flux and Argo CD use the same keys.
  const installationId = githubApp?.installationId ?? (kept.githubAppInstallationID || undefined);
  const app = {
    appId: githubApp?.appId ?? kept.githubAppID ?? '',
    installationId: installationId === undefined ? undefined : Number(installationId),
    privateKey: (await read(githubApp?.privateKeyFile, kept.githubAppPrivateKey)) ?? '',
  };
  return { ca, app };
}

async function read(file: string | undefined, kept: string | undefined): Promise<string | undefined> {
  return file === undefined ? kept : readSecretFile(file);
}

export async function readSecretFile(file: string): Promise<string> {
  const text = cleaned(await readFile(file, 'utf8'));
  if (text === '') throw new Error(`${file} is empty.`);
  if (text.includes('\0')) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

async function readSecretObject({ client, name, namespace }: SecretPlace): Promise<SecretData> {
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

function httpFault({ password, bearerToken, ca, app }: StoredSecrets, { url }: CredentialSettings): string | undefined {
  if (!password && !bearerToken && !ca && !app && !isSsh(url)) {
    return 'Its Secret has none of `password`, `bearerToken`, `githubAppID` and `ca.crt`.';
  }
  if (app && !isRsaKey(app.privateKey)) return "Its app's private key must be the PEM file that GitHub gave you.";
  if (Number.isNaN(app?.installationId)) return 'Its `githubAppInstallationID` must be a number.';
  if (/\p{Cc}/u.test(`${password}${bearerToken}`)) return 'Its token must be one line of text.';
  if (ca && !ca.includes('-----BEGIN CERTIFICATE-----')) return 'Its certificate authority must be in PEM format.';
  return undefined;
}

function isRsaKey(pem: string): boolean {
  try {
    return createPrivateKey(pem).asymmetricKeyType === 'rsa';
  } catch {
    return false;
  }
}

function sshFault({ sshKey, knownHosts }: Secrets): string | undefined {
  if (!sshKey?.includes('PRIVATE KEY-----')) return 'It has no private key in `sshKeyFile` or `ssh-privatekey`.';
  if (!knownHosts) return "It needs the host's key, in `knownHostsFile` or `known_hosts`.";
  return undefined;
}
