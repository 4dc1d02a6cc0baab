import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { listAt, type ValueMap } from '@veranda/krm';
import { type Access, readFromApiServer, sendToApiServer, writeKubeconfig } from './api-server';
import { installCrds } from './crds';
import { type Daemon, startDaemon, waitUntilReady } from './daemon';
import { git } from './git';
import { startPrivateNetwork } from './private-network';
import { hasCorpus, hasProgram } from './requirements';
import { scratchFolder } from './scratch';

const NAMESPACE = 'argocd';
const OBJECTS = `/apis/argoproj.io/v1alpha1/namespaces/${NAMESPACE}`;
const REFRESH = 'argocd.argoproj.io/refresh';
/** Nothing else listens in its network, where only the API server's port is taken. */
const PORTS = { redis: 6379, repo: 8081, repoMetrics: 8084, metrics: 8082, unused: 8086, api: 8080, apiMetrics: 8083 };

export interface ApplicationSource {
  /** A bare repository on disk. */
  readonly remote: string;
  readonly path: string;
  /** `main` if it is left out. */
  readonly branch?: string;
  /** For resources that name none. `default` if it is left out. */
  readonly namespace?: string;
  readonly directory?: { readonly recurse: boolean };
}

export interface ApplicationStatus {
  readonly sync?: { readonly status: string; readonly revision?: string };
  readonly health?: { readonly status: string };
  readonly operationState?: {
    readonly phase: string;
    readonly message?: string;
    readonly syncResult?: { readonly revision: string };
  };
  readonly conditions?: readonly { readonly type: string; readonly message: string }[];
  readonly resources?: readonly {
    readonly group?: string;
    readonly version: string;
    readonly kind: string;
    readonly namespace?: string;
    readonly name: string;
  }[];
}

interface StoredApplication {
  readonly metadata: { readonly annotations?: Readonly<Record<string, string>> };
  readonly status?: ApplicationStatus;
}

export interface ArgoCd {
  /** Creates an Application that syncs and prunes by itself, into the API server that Argo CD runs on. */
  addApplication(name: string, source: ApplicationSource): Promise<void>;
  /** Has it look at its branch now. By itself it would after three minutes. */
  refresh(name: string): Promise<void>;
  /** Waits until it is in sync with what its branch holds now, or has failed. */
  settled(name: string): Promise<ApplicationStatus>;
  /** Stores an Application as it is written, and gives what `argocd app manifests` prints for it. */
  manifestsOf(application: ValueMap): Promise<string>;
  /** The Applications of `argocd appset generate`. */
  generate(applicationSet: ValueMap): Promise<ValueMap[]>;
  stop(): Promise<void>;
}

export function hasArgoCd(): boolean {
  return hasProgram('argocd', 'redis-server', 'kustomize', 'unshare', 'nsenter', 'ip') && hasCorpus();
}

/**
 * A real repo server, application controller and API server, with their Redis. The controller's metrics port cannot be kept to
 * loopback, so they run in a network of their own. Applications are read through `cluster`, like any object.
 */
export async function startArgoCd(cluster: Access): Promise<ArgoCd> {
  await install(cluster);
  const network = await startPrivateNetwork(Number(new URL(cluster.url).port));
  const daemons: Daemon[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    await network.stop();
  };
  const started = (daemon: Daemon, words: string): Promise<void> => {
    daemons.push(daemon);
    return waitUntilReady(daemons, async () => daemon.log().includes(words));
  };
  const component = (name: string, flags: Record<string, string>): Daemon => {
    const folder = scratchFolder();
    const shared = { redis: `127.0.0.1:${PORTS.redis}` };
    return startDaemon(
      'argocd',
      folder,
      { ...shared, ...flags },
      { via: network.enter, env: environmentOf(name, folder) },
    );
  };
  try {
    const args = ['--bind', '127.0.0.1', '--port', String(PORTS.redis), '--save', ''];
    await started(startDaemon('redis-server', scratchFolder(), {}, { via: network.enter, args }), 'Ready to accept');
    const repoServer = component('argocd-repo-server', {
      address: '127.0.0.1',
      port: String(PORTS.repo),
      'metrics-address': '127.0.0.1',
      'metrics-port': String(PORTS.repoMetrics),
      'disable-tls': 'true',
    });
    await started(repoServer, 'is listening on');
    daemons.push(
      component('argocd-application-controller', {
        kubeconfig: writeKubeconfig(cluster, NAMESPACE),
        namespace: NAMESPACE,
        'repo-server': `127.0.0.1:${PORTS.repo}`,
        'repo-server-plaintext': 'true',
        // On a busy machine, the default of a minute would make a slow answer look like a failed one.
        'repo-server-timeout-seconds': '600',
        'commit-server': `127.0.0.1:${PORTS.unused}`,
        'metrics-port': String(PORTS.metrics),
      }),
    );
  } catch (error) {
    await stop();
    throw error;
  }

  let apiServer: Promise<void> | undefined;
  const startApi = (): Promise<void> =>
    started(
      component('argocd-server', {
        kubeconfig: writeKubeconfig(cluster, NAMESPACE),
        namespace: NAMESPACE,
        address: '127.0.0.1',
        port: String(PORTS.api),
        'metrics-address': '127.0.0.1',
        'metrics-port': String(PORTS.apiMetrics),
        'repo-server': `127.0.0.1:${PORTS.repo}`,
        'repo-server-plaintext': 'true',
        'repo-server-timeout-seconds': '600',
        'dex-server': `127.0.0.1:${PORTS.unused}`,
        insecure: 'true',
        'disable-auth': 'true',
        'appset-enable-scm-providers': 'false',
      }),
      'serving on port',
    );
  /** The command line. Its server starts at the first use. */
  const argocd = async (...args: string[]): Promise<string> => {
    apiServer ??= startApi();
    await apiServer;
    const [program = '', ...rest] = [...network.enter, 'argocd', ...args];
    const options = { env: environmentOf('argocd', scratchFolder()) };
    return (await promisify(execFile)(program, [...rest, `--server=127.0.0.1:${PORTS.api}`, '--plaintext'], options))
      .stdout;
  };

  const read = async (name: string): Promise<StoredApplication> =>
    JSON.parse(await readFromApiServer(cluster, `${OBJECTS}/applications/${name}`));
  const sources = new Map<string, ApplicationSource>();
  return {
    async addApplication(name, source): Promise<void> {
      sources.set(name, source);
      await sendToApiServer(cluster, 'POST', `${OBJECTS}/applications`, application(cluster, name, source));
    },
    async refresh(name): Promise<void> {
      const annotate = (annotations: object): Promise<string> =>
        sendToApiServer(cluster, 'PATCH', `${OBJECTS}/applications/${name}`, { metadata: { annotations } });
      await annotate({ [REFRESH]: 'normal' });
      // The controller can miss a request that crosses a write of its own, until the object changes again.
      await waitUntilReady(daemons, async () => {
        const isTaken = !(await read(name)).metadata.annotations?.[REFRESH];
        if (!isTaken) await annotate({ 'example.com/asked-at': String(Date.now()) });
        return isTaken;
      });
    },
    async settled(name): Promise<ApplicationStatus> {
      const { remote = '', branch = 'main' } = sources.get(name) ?? {};
      const commit = git(remote, 'rev-parse', branch);
      let status: ApplicationStatus = {};
      await waitUntilReady(daemons, async () => {
        status = (await read(name)).status ?? {};
        return isSettled(status, commit);
      }).catch((cause: unknown) => {
        throw new Error(`The Application ${name} did not settle: ${JSON.stringify(status)}`, { cause });
      });
      return status;
    },
    async manifestsOf(object): Promise<string> {
      const { metadata } = JSON.parse(await sendToApiServer(cluster, 'POST', `${OBJECTS}/applications`, object));
      // Until the controller has seen it, the command asks for a refresh, and now and then waits for that for ever.
      await waitUntilReady(daemons, async () => (await read(metadata.name)).status?.sync !== undefined);
      // With no revision, it would print what the controller last saw.
      const count = listAt(object, 'spec', 'sources').length;
      const revision = count > 0 ? ['--revisions=main', `--source-positions=${count}`] : ['--revision=main'];
      return argocd('app', 'manifests', metadata.name, ...revision);
    },
    async generate(applicationSet): Promise<ValueMap[]> {
      const file = join(scratchFolder(), 'set.json');
      writeFileSync(file, JSON.stringify(applicationSet));
      return [JSON.parse(await argocd('appset', 'generate', file, '--output=json')) ?? []].flat();
    },
    stop,
  };
}

function isSettled({ sync, operationState: last, conditions = [] }: ApplicationStatus, commit: string): boolean {
  if (conditions.some(({ type }) => type === 'ComparisonError' || type === 'InvalidSpecError')) return true;
  if (last?.phase === 'Failed' || last?.phase === 'Error') return last.syncResult?.revision === commit;
  return sync?.revision === commit && sync.status === 'Synced' && last?.phase !== 'Running';
}

async function install(cluster: Access): Promise<void> {
  const create = (path: string, object: unknown): Promise<string> => sendToApiServer(cluster, 'POST', path, object);
  await create('/api/v1/namespaces', { metadata: { name: NAMESPACE } });
  await installCrds(
    cluster,
    ...['applications', 'applicationsets', 'appprojects'].map((plural) => `argoproj.io_${plural}`),
  );
  await create(`/api/v1/namespaces/${NAMESPACE}/configmaps`, {
    metadata: { name: 'argocd-cm', labels: { 'app.kubernetes.io/part-of': 'argocd' } },
    data: { 'cluster.inClusterEnabled': 'false' },
  });
  await create(`/api/v1/namespaces/${NAMESPACE}/secrets`, {
    metadata: { name: 'argocd-secret', labels: { 'app.kubernetes.io/part-of': 'argocd' } },
    stringData: { 'server.secretkey': 'test' },
  });
  const config = { bearerToken: cluster.token, tlsClientConfig: { caData: readFileSync(cluster.caFile, 'base64') } };
  await create(`/api/v1/namespaces/${NAMESPACE}/secrets`, {
    metadata: { name: 'cluster', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
    stringData: { name: 'test', server: cluster.url, config: JSON.stringify(config) },
  });
  await create(`${OBJECTS}/appprojects`, {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name: 'default' },
    spec: {
      sourceRepos: ['*'],
      destinations: [{ server: cluster.url, namespace: '*' }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    },
  });
}

/** Keeps all its files in `folder`. */
function environmentOf(component: string, folder: string): NodeJS.ProcessEnv {
  const subfolder = (name: string): string => mkdirSync(join(folder, name), { recursive: true }) ?? '';
  return {
    PATH: process.env.PATH,
    HOME: subfolder('home'),
    TMPDIR: subfolder('tmp'),
    ARGOCD_BINARY_NAME: component,
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_ASK_PASS_SOCK: join(folder, 'askpass.sock'),
    ARGOCD_PLUGINSOCKFILEPATH: subfolder('plugins'),
    ARGOCD_TLS_DATA_PATH: subfolder('tls'),
    ARGOCD_SSH_DATA_PATH: subfolder('ssh'),
  };
}

function application({ url }: Access, name: string, source: ApplicationSource): object {
  const { remote, path, branch = 'main', namespace = 'default', directory } = source;
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name },
    spec: {
      project: 'default',
      source: { repoURL: pathToFileURL(remote).href, targetRevision: branch, path, directory },
      destination: { server: url, namespace },
      syncPolicy: {
        automated: { prune: true },
        // No garbage collector runs, so pruning in the foreground would never end.
        syncOptions: ['CreateNamespace=true', 'PrunePropagationPolicy=background'],
        retry: { limit: 0 },
      },
    },
  };
}
