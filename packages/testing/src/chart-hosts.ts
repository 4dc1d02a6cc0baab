import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CHART_FILE, type Files, parseDocument, stringAt, stringifyYaml, textOf, type ValueMap } from '@veranda/krm';
import { writeFolder } from '@veranda/store/folder';
import { freePorts, startDaemon, waitUntilReady } from './daemon';
import { makeCertificate } from './proxy';
import { scratchFolder } from './scratch';

export interface WebHost {
  readonly url: string;
  /** Each path that was asked for, with the `Authorization` header that came with it. */
  readonly requests: { readonly path: string; readonly authorization: string | undefined }[];
  stop(): Promise<void>;
}

export interface ChartRepository extends WebHost {
  /** `entry` goes over what the index says of it. */
  publish(chart: Files, entry?: ValueMap): void;
}

export interface Registry {
  /** Such as `127.0.0.1:5000`. It speaks TLS, and lets in only `REGISTRY_LOGIN`. */
  readonly host: string;
  readonly ca: string;
  /** With this, the real Helm trusts it and is signed in. */
  readonly env: NodeJS.ProcessEnv;
  /** `helm push` to `charts`. It gives the digest of the manifest. */
  push(chart: Files): Promise<string>;
  stop(): Promise<void>;
}

export const REGISTRY_LOGIN = { username: 'dev', password: 'open-sesame' } as const;
/** The registry takes only bcrypt. This is the password at the lowest cost. */
const HTPASSWD = 'dev:$2b$04$rt2fnLkGKO2JyWQa7aAlbeHUecEkE2TtYwhWFXEjJoUv8mY.C079.';

export async function startWebHost(listener: RequestListener): Promise<WebHost> {
  const requests: WebHost['requests'] = [];
  const server = createServer((request, response) => {
    requests.push({ path: request.url ?? '', authorization: request.headers.authorization });
    listener(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async stop(): Promise<void> {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

/** An index.yaml with its archives. With `authorization`, it refuses any other header. */
export async function startChartRepository(authorization?: string): Promise<ChartRepository> {
  const entries: Record<string, ValueMap[]> = {};
  const archives = new Map<string, Buffer>();
  const host = await startWebHost(({ url = '', headers }, response) => {
    const body = url === '/index.yaml' ? stringifyYaml({ apiVersion: 'v1', entries }) : archives.get(url);
    const isRefused = authorization !== undefined && headers.authorization !== authorization;
    response.writeHead(isRefused ? 401 : body ? 200 : 404).end(isRefused ? undefined : body);
  });
  const publish = (chart: Files, entry: ValueMap = {}): void => {
    const { name, version } = aboutChart(chart);
    const [file, bytes] = [`${name}-${version}.tgz`, chartArchive(chart)];
    const digest = createHash('sha256').update(bytes).digest('hex');
    archives.set(`/${file}`, bytes);
    entries[name] = [{ apiVersion: 'v2', name, version, digest, urls: [file], ...entry }, ...(entries[name] ?? [])];
  };
  return { ...host, publish };
}

/** The real `docker-registry`. */
export async function startRegistry(): Promise<Registry> {
  const { folder, cert } = makeCertificate();
  const host = `127.0.0.1:${(await freePorts(1))[0]}`;
  const config = {
    version: '0.1',
    storage: { inmemory: {} },
    auth: { htpasswd: { realm: 'test', path: 'htpasswd' } },
    http: { addr: host, tls: { certificate: 'cert', key: 'key' } },
  };
  const auth = btoa(`${REGISTRY_LOGIN.username}:${REGISTRY_LOGIN.password}`);
  writeFileSync(join(folder, 'config.yml'), stringifyYaml(config));
  writeFileSync(join(folder, 'htpasswd'), HTPASSWD);
  writeFileSync(join(folder, 'logins.json'), JSON.stringify({ auths: { [host]: { auth } } }));
  const daemon = startDaemon('docker-registry', folder, {}, { args: ['serve', 'config.yml'] });
  await waitUntilReady([daemon], async () => daemon.log().includes('listening on'));
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    SSL_CERT_FILE: join(folder, 'cert'),
    HELM_REGISTRY_CONFIG: join(folder, 'logins.json'),
  };
  const push = async (chart: Files): Promise<string> => {
    const file = join(scratchFolder(), 'chart.tgz');
    writeFileSync(file, chartArchive(chart));
    const { stdout, stderr } = await promisify(execFile)('helm', ['push', file, `oci://${host}/charts`], { env });
    return /sha256:\w+/.exec(stdout + stderr)?.[0] ?? '';
  };
  return { host, ca: cert.toString(), env, push, stop: daemon.stop };
}

/** As `helm package` lays it out, which takes ten times as long. */
export function chartArchive(chart: Files): Buffer {
  const [folder, { name }] = [scratchFolder(), aboutChart(chart)];
  writeFolder(join(folder, name), chart);
  execFileSync('tar', ['-czf', 'chart.tgz', ...[...chart.keys()].map((path) => `${name}/${path}`)], { cwd: folder });
  return readFileSync(join(folder, 'chart.tgz'));
}

function aboutChart(chart: Files): { name: string; version: string } {
  const { value } = parseDocument(textOf(chart.get(CHART_FILE)) ?? '');
  return { name: stringAt(value, 'name') ?? '', version: stringAt(value, 'version') ?? '' };
}
