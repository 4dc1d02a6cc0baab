import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Daemon, freePorts, startDaemon, waitUntilReady } from './daemon';
import { scratchFolder } from './scratch';

export interface ApiServer {
  readonly url: string;
  /** The bearer token of a cluster admin. */
  readonly token: string;
  readonly caFile: string;
  /** The key of the certificate in `caFile`. */
  readonly keyFile: string;
  /** The path of a kubeconfig file for that admin. */
  readonly kubeconfig: string;
  /** Ends kube-apiserver, runs `meanwhile`, and starts it again on the same port and data. */
  restart(meanwhile?: () => Promise<void>): Promise<void>;
  stop(): Promise<void>;
}

export type Access = Pick<ApiServer, 'url' | 'token' | 'caFile'>;

/** A real etcd and kube-apiserver on loopback, with no controllers. It takes ten seconds or more to start. */
export async function startApiServer(): Promise<ApiServer> {
  const folder = scratchFolder();
  const [client, peer, secure] = await freePorts(3);
  const [etcd, peers, url] = [`http://127.0.0.1:${client}`, `http://127.0.0.1:${peer}`, `https://127.0.0.1:${secure}`];
  const access = { url, token: randomUUID(), caFile: join(folder, 'certs', 'apiserver.crt') };
  const kubeconfig = writeKubeconfig(access);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(folder, 'accounts.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(folder, 'tokens.csv'), `${access.token},admin,1,"system:masters"\n`);

  const storage = startDaemon('etcd', folder, {
    name: 'test',
    'data-dir': 'etcd',
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': peers,
    'initial-advertise-peer-urls': peers,
    'initial-cluster': `test=${peers}`,
  });
  const startServer = (): Daemon =>
    startDaemon('kube-apiserver', folder, {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': String(secure),
      'cert-dir': 'certs',
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.0.0.0/24',
      'service-account-issuer': url,
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'allow-privileged': 'true',
      'disable-admission-plugins': 'ServiceAccount',
    });
  let server = startServer();
  const restart: ApiServer['restart'] = async (meanwhile) => {
    await server.stop();
    try {
      await meanwhile?.();
    } finally {
      server = startServer();
      await waitUntilReady([storage, server], () => isReady(access));
    }
  };
  const stop = async (): Promise<void> => {
    await Promise.all([server.stop(), storage.stop()]);
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    await waitUntilReady([storage, server], () => isReady(access));
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...access, keyFile: join(folder, 'certs', 'apiserver.key'), kubeconfig, restart, stop };
}

/** One request, whatever its status. A PATCH is a merge patch unless `type` says otherwise. */
export function askApiServer(
  { url, token, caFile }: Access,
  method: string,
  path: string,
  body?: unknown,
  type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
): Promise<{ status: number; text: string }> {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    request(`${url}${path}`, { method, headers, ca: readFileSync(caFile) }, (response) =>
      text(response).then((text) => resolve({ status: response.statusCode ?? 0, text }), reject),
    )
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

/** The body of the answer. Any status but success is an error. */
export async function sendToApiServer(...args: Parameters<typeof askApiServer>): Promise<string> {
  const { status, text } = await askApiServer(...args);
  if (status < 300) return text;
  throw new Error(`${args[1]} ${args[2]} answered ${status}: ${text}`);
}

export function readFromApiServer(access: Access, path: string): Promise<string> {
  return sendToApiServer(access, 'GET', path);
}

async function isReady(access: Access): Promise<boolean> {
  const answers = (path: string): Promise<boolean> => readFromApiServer(access, path).then(Boolean, () => false);
  // The default namespace is made a moment after the server calls itself ready.
  return existsSync(access.caFile) && (await answers('/readyz')) && answers('/api/v1/namespaces/default');
}

/** A new kubeconfig file with one context, named `test`. `user` replaces the token, as for an exec plugin. */
export function writeKubeconfig({ url, token, caFile }: Access, namespace?: string, user: object = { token }): string {
  const file = join(scratchFolder(), 'kubeconfig');
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': caFile } }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
    'current-context': 'test',
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}
