import type { KubeConfig } from '@kubernetes/client-node';
import { messageOf, VerandaError } from '@veranda/krm';

/** A context in kubeconfig files, or the service account of the pod that Veranda runs in. */
export type Credentials = { readonly files: readonly string[]; readonly context: string } | 'in-cluster';

export interface KubeContext {
  readonly name: string;
  readonly server: string;
  readonly namespace: string;
  readonly current: boolean;
}

/** Reads the files and contacts nothing. */
export async function listContexts(files: readonly string[]): Promise<KubeContext[]> {
  const config = await readFiles(files);
  return config.contexts.map(({ name, cluster, namespace }) => ({
    name,
    server: config.getCluster(cluster)?.server ?? '',
    namespace: namespace || 'default',
    current: name === config.currentContext,
  }));
}

export async function loadKubeConfig(credentials: Credentials): Promise<KubeConfig> {
  if (credentials === 'in-cluster') {
    if (!process.env.KUBERNETES_SERVICE_HOST) throw refusal('Veranda is not running in a pod. Name a context instead.');
    const config = await emptyConfig();
    config.loadFromCluster();
    return config;
  }
  const { files, context } = credentials;
  const config = await readFiles(files);
  config.setCurrentContext(context);
  if (config.getCurrentCluster()) return config;
  throw refusal(`${files.join(', ')} has no context "${context}" with a cluster.`);
}

/** As in kubectl, the first file that sets a name wins. The client's own merging refuses repeated names. */
async function readFiles(files: readonly string[]): Promise<KubeConfig> {
  const parts = await Promise.all(files.map(readFile));
  const merged = <T extends { name: string }>(lists: T[][]): T[] =>
    lists.flat().filter((entry, at, all) => all.findIndex(({ name }) => name === entry.name) === at);
  const config = await emptyConfig();
  config.loadFromOptions({
    clusters: merged(parts.map((part) => part.clusters)),
    users: merged(parts.map((part) => part.users)),
    contexts: merged(parts.map((part) => part.contexts)),
    currentContext: parts.find((part) => part.currentContext)?.currentContext,
  });
  return config;
}

async function readFile(file: string): Promise<KubeConfig> {
  const config = await emptyConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // A YAML error goes on to quote the file, credentials included.
    throw refusal(`The kubeconfig ${file} cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
  return config;
}

/** The client takes a second to load, which those who use no cluster should not pay. */
async function emptyConfig(): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  return new KubeConfig();
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-kubeconfig', message);
}
